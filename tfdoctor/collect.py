"""Runs the probe in a local interpreter."""

import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import IO, TYPE_CHECKING, cast

from tfdoctor.bundle import Depth, probe_script
from tfdoctor.errors import InputError, TfdoctorError
from tfdoctor.target import Target, not_working

if TYPE_CHECKING:
    from tfdoctor.snapshot import Snapshot

_PROGRESS = b"tfdoctor-progress: "
_GRACE_SECONDS = 5
_MOST_OUTPUT = 1 << 26


class ProbeRun:
    """Starts at once, so that the caller can load the checks while the probe works.

    With `progress`, `on_step` hears "import", "list" and each training step as it begins.
    Once `is_interrupted` says so, it is waited for no longer.
    `settings` are those of `probe_script`.
    """

    def __init__(
        self,
        target: Target,
        depth: Depth,
        progress: bool = False,
        is_interrupted: Callable[[], bool] = lambda: False,
        **settings: object,
    ) -> None:
        self._target, self._python, self._depth = target, target.python, depth
        self.on_step: Callable[[str], None] | None = None
        self._output = bytearray()
        self._last_lines: deque[bytes] = deque(maxlen=100)
        self.is_interrupted = is_interrupted
        # Not `Thread.join`: before Python 3.13, Ctrl-C in it marks a running thread as ended.
        self._output_ended, self._errors_ended = threading.Event(), threading.Event()
        variables = dict(target.variables)
        variables.pop("PYTHONUNBUFFERED", None)  # with it, Python reads a script byte by byte
        try:
            # Its own session, so that Ctrl-C reaches it once, through us.
            self._process = subprocess.Popen(
                [target.python, "-"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=variables,
                start_new_session=True,
            )
        except OSError as error:
            raise InputError(f"cannot run {target.python}: {error.strerror}") from error
        script = probe_script(depth, progress, **settings).encode()
        for work in (lambda: self._send(script), self._read_output, self._read_errors):
            threading.Thread(target=work, daemon=True).start()

    def snapshot(self) -> "Snapshot":
        return self.parse(self.text())

    def parse(self, text: str) -> "Snapshot":
        """After Ctrl-C it counts as cut short, even if the probe had just finished."""
        from tfdoctor.snapshot.reading import parse_snapshot

        snapshot = parse_snapshot(text, f"the probe's answer from {self._python}")
        return replace(snapshot, stopped="interrupted") if self.is_interrupted() else snapshot

    def text(self) -> str:
        """The snapshot as JSON. After Ctrl-C it holds what had been recorded by then."""
        from tfdoctor.snapshot.reading import find_snapshot

        self._wait(self._depth.deadline + _GRACE_SECONDS)
        if self.is_interrupted() and sys.platform == "win32":
            self._output_ended.wait(1)  # the console has told the probe, and `stop` would kill it
        hung = not self._output_ended.is_set()
        self.stop()
        found = find_snapshot(self._output.decode("utf-8", "replace"))
        if found:
            return found
        if self.is_interrupted():
            raise KeyboardInterrupt
        if hung:
            raise TfdoctorError(f"{self._python} gave no answer in {self._depth.deadline:g} s")
        self._errors_ended.wait(1)
        errors = b"".join(self._last_lines).decode("utf-8", "replace")
        raise not_working(
            self._target, errors, f"no snapshot and exit status {self._process.returncode}"
        )

    def stop(self) -> None:
        """Ask the probe to end its children and answer; then insist."""
        process = self._process
        try:
            if not self._output_ended.is_set():
                process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(_GRACE_SECONDS)
            self._output_ended.wait(1)
        finally:
            process.kill()
            process.poll()

    def _wait(self, seconds: float) -> None:
        """In slices, to notice `is_interrupted`, and because Ctrl-C ends no wait on Windows."""
        give_up = time.monotonic() + seconds
        while not self.is_interrupted() and time.monotonic() < give_up:
            if self._output_ended.wait(0.1):
                return

    def _send(self, script: bytes) -> None:
        with suppress(OSError), cast(IO[bytes], self._process.stdin) as pipe:
            pipe.write(script)

    def _read_output(self) -> None:
        with cast(IO[bytes], self._process.stdout) as pipe:
            while len(self._output) < _MOST_OUTPUT and (line := pipe.readline(1 << 20)):
                self._output += line
        self._output_ended.set()

    def _read_errors(self) -> None:
        with cast(IO[bytes], self._process.stderr) as pipe:
            while line := pipe.readline(1 << 16):
                if line.startswith(_PROGRESS) and self.on_step:
                    self.on_step(line[len(_PROGRESS) :].decode("ascii", "replace").strip())
                elif line.strip():
                    self._last_lines.append(line)
        self._errors_ended.set()
