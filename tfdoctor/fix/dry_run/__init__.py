"""Asks the installers what a plan would do, without changing the environment."""
