"""The program's standard error, which tfdoctor reads, and to which it adds its own messages."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from tfdoctor.training.watch.cleanup_process import CleanupProcess

STDOUT, STDERR = 1, 2
CHUNK = 1 << 16
Listener = Callable[[bytes], None]


class Log:
    """This one leaves the stream to the program and cannot read it, as with /dev/null."""

    is_read = False
    has_other_writers = False

    def __init__(self, spool: Path | None, stream: int | None = None) -> None:
        self.redirections: dict[str, Any] = {}  # for the program's Popen
        self._cleanup = CleanupProcess(spool, stream)
        self._line_is_open = False

    def start(self, listener: Listener) -> None:
        """Call this once the program runs."""

    def finish(self) -> None:
        """Read the last of what the program wrote."""

    def close(self) -> None:
        self._cleanup.dismiss()

    def copy_size(self) -> None:
        """The user's terminal has a new size."""

    @contextmanager
    def own_messages(self) -> Iterator[TextIO]:
        """A stream for tfdoctor's text, which is not taken for the program's."""
        sys.stderr.write(self._fresh_line())
        yield sys.stderr

    def _fresh_line(self) -> str:
        """What must come before our own text, so that it does not join the program's."""
        was_open, self._line_is_open = self._line_is_open, False
        return "\n" if was_open else ""
