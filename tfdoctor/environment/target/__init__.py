"""This also runs on the nodes of an audit, so it uses the standard library of Python 3.6."""


class Refusal(Exception):
    """The environment cannot or must not be run. The text is for the user."""
