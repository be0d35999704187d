"""Reads somebody's repository without running it, judges it, and plans an environment for it."""
