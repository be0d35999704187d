"""Runs installers silently and under one deadline. What they print can hold a password."""

import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from tfdoctor.agent.transaction.processes import Runner
from tfdoctor.core.wording import MIB
from tfdoctor.fix.dry_run.answers import NoAnswer

SECONDS_FOR_AN_INDEX = 5
SECONDS_IN_ALL = 90
_MOST_DOWNLOAD = 100 * MIB


class Finished(NamedTuple):
    status: int
    printed: str


class QuietRunner(Runner):
    def __init__(self, variables: dict[str, str]) -> None:
        super().__init__(variables)
        self._deadline = time.monotonic() + SECONDS_IN_ALL
        self._downloaded = 0.0
        self._read_log: Callable[[], None] = lambda: None

    def run(self, words: Sequence[str], variables: dict[str, str] | None = None) -> None:
        self.output(words, variables)

    def output(
        self, words: Sequence[str], variables: dict[str, str] | None = None, errors: bool = False
    ) -> str:
        finished = self.finish(words, variables, errors)
        self._check(words, finished.status)
        return finished.printed

    def finish(
        self, words: Sequence[str], variables: dict[str, str] | None, errors: bool
    ) -> Finished:
        """Like `output`, for a program whose failure is an answer too."""
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as file:
            status = self._in_time(words, variables, file, file if errors else subprocess.DEVNULL)
            file.seek(0)
            return Finished(status, file.read())

    def watch(
        self,
        words: Sequence[str],
        variables: dict[str, str],
        log: Path,
        on_line: Callable[[str], None],
    ) -> int:
        """Shows `on_line` each line that the program prints or adds to `log`, while it runs.

        An exception from `on_line` ends the program.
        """
        with log.open("ab") as output, log.open("rb") as growing:
            unfinished = b""

            def read_log() -> None:
                nonlocal unfinished
                *lines, unfinished = (unfinished + growing.read()).split(b"\n")
                for line in lines:
                    on_line(line.decode("utf-8", "replace").rstrip())

            self._read_log = read_log
            try:
                return self._in_time(words, variables, output, output)
            finally:
                self._read_log = lambda: None

    def allow_download(self, byte_count: float | None) -> None:
        """Some indexes give out a package's requirements only together with the package."""
        self._downloaded += float("inf") if byte_count is None else byte_count
        if self._downloaded > _MOST_DOWNLOAD:
            raise NoAnswer("with this index, the dry run would have to download the packages")

    def _in_time(
        self, words: Sequence[str], variables: dict[str, str] | None, output: object, errors: object
    ) -> int:
        status = self._wait(words, variables, output, errors, self._deadline - time.monotonic())
        if status is None:
            raise NoAnswer(f"the dry run did not finish within {SECONDS_IN_ALL} seconds")
        return status

    def _beat(self) -> None:
        self._read_log()
