"""Keeps tfdoctor's own failures from reading as faults of the node."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import typer

from tfdoctor.errors import TfdoctorError
from tfdoctor.output import emit
from tfdoctor.report.nagios import State, status_line


@contextmanager
def failures_as_unknown() -> Iterator[None]:
    """Nagios reads standard output alone, and keeps exit status 3 for the plugin's own trouble."""
    try:
        yield
    except typer.Exit:
        raise
    except (Exception, KeyboardInterrupt) as error:
        message = error.format_message() if hasattr(error, "format_message") else str(error)
        kind = "interrupted" if isinstance(error, KeyboardInterrupt) else type(error).__name__
        line = status_line(State.UNKNOWN, message or kind) + "\n"
        try:
            emit(line, None)
        except (TfdoctorError, OSError):
            with suppress(OSError):
                emit(line, None, sys.stderr)
        raise typer.Exit(State.UNKNOWN) from error
