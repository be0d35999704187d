"""Standard error that is a file. The program writes it itself, and tfdoctor follows the file."""

import io
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from tfdoctor.training.watch.log import CHUNK, STDERR, Listener, Log
from tfdoctor.training.watch.processes import is_written_by_others

_PAUSE = 0.25
_MOST_BEHIND = 1 << 25  # bytes; the end of a job must not wait for us to catch up
_WRITER_SCAN_PERIOD = 10.0
_LONGEST_WRITER_SCAN = 5.0


class LogFile(Log):
    is_read = True

    def __init__(self, spool: Path | None) -> None:
        """Raises OSError where the file cannot be opened for reading."""
        self._reader = os.open(f"/proc/self/fd/{STDERR}", os.O_RDONLY)
        super().__init__(spool)
        self._position = os.fstat(self._reader).st_size  # what it holds is not this program's
        self._lock = threading.Lock()
        self._ended = threading.Event()
        self._follower = threading.Thread(target=self._follow, daemon=True)
        self._listener: Listener = lambda data: None

    def start(self, listener: Listener) -> None:
        self._listener = listener
        self._follower.start()

    def finish(self) -> None:
        self._ended.set()
        self._follower.join(_LONGEST_WRITER_SCAN)  # a short program can end before the first scan
        with self._lock:
            self._catch_up()

    @contextmanager
    def own_messages(self) -> Iterator[TextIO]:
        words = io.BytesIO()
        stream = io.TextIOWrapper(words, sys.stderr.encoding, write_through=True)
        yield stream
        with self._lock:
            self._catch_up()
            data, size = self._fresh_line().encode() + words.getvalue(), self._size()
            # A program that has moved back in its log must find its place and its text unchanged.
            at_end = os.lseek(STDERR, 0, os.SEEK_CUR) >= size
            written = os.write(STDERR, data) if at_end else os.pwrite(STDERR, data, size)
            unread = os.pread(self._reader, max(self._size() - self._position, 0), self._position)
            self._position += len(unread)
            self._pass_on(unread.replace(data[:written], b"", 1))

    def _follow(self) -> None:
        next_scan = 0.0
        while True:
            if not self.has_other_writers and time.monotonic() >= next_scan:
                self.has_other_writers = is_written_by_others(self._reader)
                next_scan = time.monotonic() + _WRITER_SCAN_PERIOD
            if self._ended.wait(_PAUSE):
                return
            with self._lock:
                self._catch_up()

    def _catch_up(self) -> None:
        with suppress(OSError):  # a network file system may be away for a while
            size = self._size()
            was_emptied = size < self._position
            self._position = max(0 if was_emptied else self._position, size - _MOST_BEHIND)
            while data := os.pread(self._reader, min(CHUNK, size - self._position), self._position):
                self._position += len(data)
                self._pass_on(data)

    def _pass_on(self, data: bytes) -> None:
        if data:
            self._line_is_open = not data.endswith(b"\n")
            self._listener(data)

    def _size(self) -> int:
        return os.fstat(self._reader).st_size
