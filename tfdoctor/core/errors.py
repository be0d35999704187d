"""Failures that reach the user as one line, never as a traceback."""

INTERRUPTED = 130  # the exit status after Ctrl-C
OUT_OF_TIME = "the probe ran out of time; try a larger --timeout"


class TfdoctorError(Exception):
    """tfdoctor could not do its own job."""

    exit_status = 3


class InputError(TfdoctorError):
    """Wrong usage, or input that cannot be read."""

    exit_status = 2
