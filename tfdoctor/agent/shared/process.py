"""What all children have in common, however they were started."""

import json
import os
import signal
import sys
from typing import Any, Callable, Dict, List, Optional, Tuple

from . import ulimits
from .common import Facts, describe

_PR_SET_PDEATHSIG = 1
STOP_SIGNALS = [getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, n)]


class Channel:
    """A child's line to the probe."""

    def __init__(self, descriptor: int) -> None:
        self._file = open(descriptor, "w")  # noqa: SIM115 (lives as long as the child)

    def step(self, name: str, seconds: Optional[float] = None) -> None:
        """Announce a step, which restarts the deadline."""
        self.send({"step": name, "seconds": seconds, "held": ulimits.memory_in_use()})

    def record(self, **facts: Any) -> None:
        """Add facts to this child's section. A mapping is merged with the one before it."""
        self.send({"facts": facts})

    def send(self, message: Facts) -> None:
        self._file.write(json.dumps(message) + "\n")
        self._file.flush()


Job = Callable[[Channel], None]


class Process:
    """One way to start a job, and to hear from it."""

    has_begun = True  # whether it has reached its job

    @staticmethod
    def pause(processes: List[Any]) -> None:
        """Wait a moment, or until one of them has news."""
        raise NotImplementedError

    def ending(self) -> Optional[str]:
        """How it ended, or None while it runs."""
        raise NotImplementedError

    def read(self) -> Tuple[bytes, bytes]:
        """The messages and the output that have arrived."""
        raise NotImplementedError

    def kill(self) -> None:
        raise NotImplementedError


def keep_exit_statuses() -> None:
    """If SIGCHLD was inherited as ignored, the kernel would keep no child's status."""
    if sys.platform != "win32":
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)


def die_with(parent: int, signal_number: int) -> None:
    """Have the kernel signal this process when its parent dies, even by SIGKILL."""
    if sys.platform.startswith("linux"):
        try:
            import ctypes
        except ImportError:
            return
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal_number), 0, 0, 0)
        if os.getppid() != parent:
            os.kill(os.getpid(), signal_number)


def work(job: Job, messages: int, isolate: Callable[[], None]) -> None:
    """The whole life of a child."""
    try:
        channel = Channel(messages)
        last_word: Dict[str, Any] = {"finished": True}
        try:
            isolate()
            job(channel)
        except BaseException as error:
            last_word["error"] = describe(error)
        sys.stdout.flush()
        sys.stderr.flush()
        channel.send(last_word)
    finally:
        os._exit(0)


def forbid_core_dumps() -> None:
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def how_it_ended(code: int) -> str:
    """A negative code is a signal."""
    if code >= 0:
        return "exit status {}".format(code)
    try:
        return signal.Signals(-code).name
    except ValueError:
        return "signal {}".format(-code)
