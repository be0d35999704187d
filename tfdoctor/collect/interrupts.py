"""Holds Ctrl-C back while a child process runs, so that it is ended and heard out in order."""

import signal
from time import monotonic

_ECHO_SECONDS = 1.0  # wrappers such as `timeout` signal both the process and its group


class CtrlC:
    """Notes the first press, which would be raised at any line. A later one is raised as usual."""

    def __init__(self) -> None:
        self._first: float | None = None
        self._usual = signal.getsignal(signal.SIGINT)

    def was_pressed(self) -> bool:
        return self._first is not None

    def __enter__(self) -> "CtrlC":
        if self._usual != signal.SIG_IGN:  # as in a script's background job
            signal.signal(signal.SIGINT, self._note)
        return self

    def __exit__(self, *exception: object) -> None:
        if not self.was_pressed():  # else the command is ending, and an echo would cost its report
            signal.signal(signal.SIGINT, self._usual)

    def _note(self, number: int, frame: object) -> None:
        now = monotonic()
        if self._first is None:
            self._first = now
        elif now - self._first > _ECHO_SECONDS:
            raise KeyboardInterrupt
