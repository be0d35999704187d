"""Where a document goes: the terminal, a pipe or a file."""

import errno
import sys
from pathlib import Path
from typing import TextIO

from tfdoctor.core.errors import InputError
from tfdoctor.core.files import write_file


def write(document: str, output: Path | None, stream: TextIO | None = None) -> None:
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
        if (
            sys.platform == "win32" and error.errno == errno.EINVAL
        ):  # Windows' error for a closed pipe
            raise BrokenPipeError(errno.EPIPE, "the reader has gone") from error
        if stream is sys.stdout and error.errno != errno.EPIPE:
            raise InputError(f"cannot write to standard output: {error.strerror}") from error
        raise
