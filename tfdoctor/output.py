"""Where a command's result goes: the terminal, a pipe or a file."""

import errno
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from tfdoctor import report as formats
from tfdoctor.errors import InputError
from tfdoctor.files import write_file
from tfdoctor.model import Report
from tfdoctor.report import text
from tfdoctor.report.layout import Layout
from tfdoctor.wording import printable

_NARROWEST, _WIDEST = 40, 110


def layout_for(output: Path | None, stream: TextIO | None = None) -> Layout:
    stream = stream or sys.stdout
    if output or stream is None or not stream.isatty():
        return Layout()
    width = max(_NARROWEST, min(shutil.get_terminal_size().columns, _WIDEST))
    return Layout(width, not os.environ.get("NO_COLOR") and _shows_color())


def _shows_color() -> bool:
    if sys.platform == "win32":  # its older console prints the escapes as they are
        from rich.console import detect_legacy_windows

        return not detect_legacy_windows()
    return os.environ.get("TERM") != "dumb"


def emit_report(
    report: Report, format_name: str, output: Path | None, stream: TextIO | None = None
) -> None:
    if format_name == "text":
        emit(text.render(report, layout_for(output, stream)), output, stream)
    else:
        emit(formats.render(report, format_name), output, stream)


def emit(document: str, output: Path | None, stream: TextIO | None = None) -> None:
    """Write to the file `output`, else to `stream` (standard output) in whatever it can encode."""
    if output and str(output) != "-":
        write_file(output, document)
        return
    stream = stream or sys.stdout
    if stream is None:
        raise InputError("cannot write to standard output: it is closed")
    encoding = stream.encoding or "utf-8"
    try:
        stream.write(document.encode(encoding, "backslashreplace").decode(encoding))
        stream.flush()
    except OSError as error:
        if sys.platform == "win32" and error.errno == errno.EINVAL:  # its word for a closed pipe
            raise BrokenPipeError(errno.EPIPE, "the reader has gone") from error
        if stream is sys.stdout and error.errno != errno.EPIPE:
            raise InputError(f"cannot write to standard output: {error.strerror}") from error
        raise


@contextmanager
def progress(first_step: str) -> Iterator[Callable[[str], None]]:
    """A spinner on a terminal's standard error. Yields the function that renames its step."""
    if not sys.stderr.isatty():
        yield lambda step: None
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status(Text(first_step), spinner="line") as status:
        yield lambda step: status.update(Text(printable(step)))
