"""Prepares an environment before its Python starts: checks who can write it, and activates it."""


class Refusal(Exception):
    """The environment cannot or must not be run. The text is for the user."""
