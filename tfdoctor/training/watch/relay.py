"""Standard error that is a pipe or a terminal: passed on byte for byte, and read on the way."""

import errno
import os
import select
import sys
import threading
from contextlib import suppress
from pathlib import Path

from tfdoctor.training.watch.log import CHUNK, STDERR, STDOUT, Listener, Log

_MOST_AFTER_EXIT = 32  # reads; more than a pipe or a terminal holds
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)


class Relay(Log):
    """The program gets a terminal where we have one, so that its colours and bars still work."""

    is_read = True

    def __init__(self, spool: Path | None) -> None:
        self.is_terminal = sys.platform != "win32" and os.isatty(STDERR)
        self._source, self._program_end = _open_terminal() if self.is_terminal else os.pipe()
        super().__init__(spool, self._source)
        self.redirections["stderr"] = self._program_end
        # With 2>&1 both streams must take one route, or their lines would change order.
        if not os.isatty(STDERR) and _is_one_file(STDOUT, STDERR):
            self.redirections["stdout"] = self._program_end
        self._wake, self._waker = os.pipe()
        self._thread = threading.Thread(target=self._copy, daemon=True)
        self._is_still_written = False  # by something that the program left in the background
        self.copy_size()

    def start(self, listener: Listener) -> None:
        self._listener = listener
        os.close(self._program_end)
        self._thread.start()

    def finish(self) -> None:
        os.close(self._waker)
        self._thread.join(2 if sys.platform == "win32" else None)

    def close(self) -> None:
        if self._is_still_written:
            self._cleanup.take_over()
        else:
            super().close()

    def copy_size(self) -> None:
        if sys.platform != "win32" and self.is_terminal:
            import fcntl
            import termios

            with suppress(OSError):
                window = fcntl.ioctl(STDERR, termios.TIOCGWINSZ, bytes(8))
                fcntl.ioctl(self._source, termios.TIOCSWINSZ, window)

    def _copy(self) -> None:
        reads_left = _MOST_AFTER_EXIT
        try:
            while True:
                if sys.platform != "win32":
                    ready = select.select([self._source, self._wake], [], [])[0]
                    reads_left -= self._wake in ready
                    if self._source not in ready or reads_left < 0:
                        self._is_still_written = True
                        return
                if not (data := os.read(self._source, CHUNK)):
                    return
                _write_all(data)
                self._line_is_open = not data.endswith(b"\n")
                self._listener(data)
        except OSError:
            # A terminal ends with EIO. And if our reader has gone, so must the program's.
            self._cleanup.dismiss()
        finally:
            self.is_terminal = False
            os.close(self._source)


def _write_all(data: bytes) -> None:
    while data:
        try:
            data = data[os.write(STDERR, data) :]
        except BlockingIOError:
            select.select([], [STDERR], [])
        except OSError as error:
            if error.errno not in _NO_ROOM:
                raise
            return  # the program's own write would have been lost too


def _open_terminal() -> tuple[int, int]:
    import tty

    ours, theirs = os.openpty()
    tty.setraw(theirs)  # the real terminal translates line ends, and once is enough
    return ours, theirs


def _is_one_file(one: int, other: int) -> bool:
    if sys.platform == "win32":  # its pipes have no identity
        return False
    try:
        return os.path.sameopenfile(one, other)
    except OSError:
        return False
