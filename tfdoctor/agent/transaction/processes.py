"""Runs installers so that none of their processes outlives this one, whatever ends it."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any, Dict, Iterator, List, Optional, Sequence

from .common import Failure

_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")
_SECONDS_TO_TIDY_UP = 2
_TICK_SECONDS = 0.1
# Reads the installer's process group, then waits for the pipe to close, as it does on SIGKILL.
_GUARD = 'read -r group; read -r _; kill -s KILL -- "-$group"; [ ! -e "$1" ] || echo >>"$1"'


class Stopped(BaseException):
    """A signal asked this process to end."""

    def __init__(self, number: int) -> None:
        super().__init__(f"it was interrupted by {signal.Signals(number).name}")
        self.number = number


class Signals:
    """Raises `Stopped` for the first signal, and ignores the later ones."""

    def __init__(self) -> None:
        self._usual: Dict[int, Any] = {}
        self._ignoring = False

    def __enter__(self) -> "Signals":
        for number in (getattr(signal, name) for name in _STOP_SIGNALS if hasattr(signal, name)):
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
                self._usual[number] = signal.signal(number, self._stop)
        if sys.platform != "win32":  # if it is ignored, a failed installer seems to have succeeded
            self._usual[signal.SIGCHLD] = signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        return self

    def __exit__(self, *exception: object) -> None:
        for number, handler in self._usual.items():
            signal.signal(number, handler)

    def ignore(self) -> None:
        self._ignoring = True

    def _stop(self, number: int, frame: object) -> None:
        if not self._ignoring:
            self._ignoring = True
            raise Stopped(number)


class Runner:
    """While a program runs, the file `heartbeat` is touched, which dates an unfinished change."""

    def __init__(self, variables: Dict[str, str], heartbeat: str = "") -> None:
        self.variables = variables
        self._heartbeat = heartbeat

    def with_packages_from(self, *folders: str) -> "Runner":
        """Its programs import from these folders first, so that a version is tried uninstalled."""
        path = filter(None, (*folders, self.variables.get("PYTHONPATH")))
        return Runner(dict(self.variables, PYTHONPATH=os.pathsep.join(path)))

    def run(self, words: Sequence[str], variables: Optional[Dict[str, str]] = None) -> None:
        """The program's output goes to standard error. A failure is raised."""
        self._check(words, self._wait(words, variables, 2, 2))

    def output(
        self, words: Sequence[str], variables: Optional[Dict[str, str]] = None, errors: bool = False
    ) -> str:
        """What the program printed; with `errors`, on standard error too. A failure is raised."""
        with tempfile.TemporaryFile() as file:
            status = self._wait(words, variables, file, file if errors else 2)
            printed = _contents(file)
        if status:
            with suppress(OSError):
                os.write(2, printed.encode())
        self._check(words, status)
        return printed

    def attempt(self, words: Sequence[str], seconds: float) -> str:
        """What the program printed until it ended, crashed or ran out of time."""
        with tempfile.TemporaryFile() as file:
            self._wait(words, None, file, subprocess.DEVNULL, seconds)
            return _contents(file)

    def _check(self, words: Sequence[str], status: Optional[int]) -> None:
        if status:
            is_pip = any(os.path.basename(word) == "pip" for word in words[1:3])
            program = os.path.basename(words[0])
            name = "pip" if is_pip and program.startswith("py") else program
            raise Failure(f"{name} ended with status {status}")

    def _wait(
        self,
        words: Sequence[str],
        variables: Optional[Dict[str, str]],
        output: Any,
        errors: Any,
        seconds: float = float("inf"),
    ) -> Optional[int]:
        give_up = time.monotonic() + seconds
        options = {"stdout": output, "stderr": errors, "env": variables or self.variables}
        with self._started(list(words), options) as process:
            while process.returncode is None and time.monotonic() < give_up:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_TICK_SECONDS)
                self._beat()
            status: Optional[int] = process.returncode
            return status

    def _beat(self) -> None:
        with suppress(OSError), open(self._heartbeat, "r+b") as file:
            os.utime(self._heartbeat)
            os.fsync(file.fileno())

    @contextmanager
    def _started(self, words: List[str], options: Dict[str, Any]) -> Iterator[Any]:
        with ExitStack() as stack:
            if sys.platform != "win32":
                guard = subprocess.Popen(
                    ["/bin/sh", "-c", _GUARD, "guard", self._heartbeat],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,
                )
                pipe: Any = stack.enter_context(guard).stdin
                options["start_new_session"] = True
                options["preexec_fn"] = lambda: os.write(pipe.fileno(), b"%d\n" % os.getpid())
            try:
                process = subprocess.Popen(words, stdin=subprocess.DEVNULL, **options)
            except OSError as error:
                raise Failure(f"{words[0]} could not be started: {error.strerror}") from error
            try:
                yield process
            finally:
                _end(process)


def _end(process: Any) -> None:
    if process.poll() is not None:
        return
    if sys.platform == "win32":
        subprocess.call(["taskkill", "/T", "/F", "/PID", str(process.pid)], stdout=2)
        process.kill()
    else:
        with suppress(OSError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGINT)  # lets it remove its temporary files
            process.wait(_SECONDS_TO_TIDY_UP)
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    with suppress(subprocess.TimeoutExpired):  # a process that is stuck in the driver never ends
        process.wait(30)


def _contents(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode("utf-8", "replace")
