"""Finds the user's Python, and runs the agent in it."""
