"""Follows a running program, up to the last report."""

import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tfdoctor.errors import TfdoctorError
from tfdoctor.files import is_open_stream
from tfdoctor.model import Finding
from tfdoctor.output import emit, emit_report, layout_for
from tfdoctor.report.text import finding_lines
from tfdoctor.watch.chart import chart_rows
from tfdoctor.watch.options import Options
from tfdoctor.watch.processes import ProcessTree
from tfdoctor.watch.program import Program
from tfdoctor.watch.summary import Rows, build_report
from tfdoctor.watch.watcher import Watcher
from tfdoctor.wording import printable

_SHARE_OF_TIME = 0.004  # of one CPU, for looking at the program
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.25, 5.0
_LOG_PERIOD = 5.0
_SAVE_PERIOD = 60.0


class Session:
    def __init__(self, program: Program, watcher: Watcher, options: Options) -> None:
        self._program = program
        self._watcher = watcher
        self._options = options
        self._shown: set[str] = set()
        self._logged_before: set[str] = set()
        self._last_done: dict[str, float] = {}

    def run(self) -> int:
        """Whatever goes wrong on our side, the program runs on and its status is returned."""
        try:
            self._follow()
        except Exception as error:
            self._watcher.failure = f"{type(error).__name__}: {error}"
        status = self._program.finish()
        try:
            self._watcher.end(status)
            self._write_report()
        except Exception as error:
            self._say([f"tfdoctor: no report: {printable(str(error))}"])
        return status

    def _follow(self) -> None:
        tree, pause = ProcessTree(self._program.pid), 0.05
        while not self._program.has_ended(pause):
            started = time.thread_time()
            self._watcher.sample(tree)
            pause = (time.thread_time() - started) / _SHARE_OF_TIME
            pause = min(max(pause, _SHORTEST_PAUSE), _LONGEST_PAUSE)
            self._watcher.read_messages()
            certain = self._watcher.sure_findings()
            if self._is_time_for("log", _LOG_PERIOD):
                certain += self._settled_log_findings()
            news = [found for found in certain if self._is_news(found)]
            if news or self._is_time_for("save", _SAVE_PERIOD):
                self._save_so_far()
            for found in news:
                lines = finding_lines(found, layout_for(None, sys.stderr))
                self._say(["tfdoctor, while the program runs:", *lines])
            if self._is_time_for("chart", self._options.draw_every):
                self._say(layout_for(None, sys.stderr).table(self._chart(None)))

    def _is_time_for(self, task: str, period: float | None) -> bool:
        now = time.monotonic()
        if period is None or now - self._last_done.get(task, self._watcher.started) < period:
            return False
        self._last_done[task] = now
        return True

    def _settled_log_findings(self) -> list[Finding]:
        """The next lines of a log often change its meaning, so a finding must stand twice."""
        logged = self._watcher.log_findings()
        before, self._logged_before = self._logged_before, {found.id for found in logged}
        return [found for found in logged if found.id in before]

    def _is_news(self, found: Finding) -> bool:
        if found.id in self._shown or not found.reaches("warning"):
            return False
        self._shown.add(found.id)
        return self._options.selection.wants(found.id)

    def _save_so_far(self) -> None:
        """A scheduler that kills the whole job kills us too."""
        output = self._options.output
        if output and str(output) != "-" and _can_be_rewritten(output):
            with suppress(TfdoctorError):
                self._write_report()

    def _write_report(self) -> None:
        options = self._options
        chart = self._chart(options.output) if options.format_name != "json" else []
        report = build_report(self._watcher, options.selection, chart)
        if options.output:
            emit_report(report, options.format_name, options.output)
            return
        with self._program.log.own_words() as stream:
            emit("" if options.format_name == "json" else "\n", None, stream)
            emit_report(report, options.format_name, None, stream)

    def _chart(self, output: Path | None) -> Rows:
        encoding = "utf-8" if output else sys.stderr.encoding
        width = layout_for(output, sys.stderr).width
        return chart_rows(self._watcher.timeline.points, width, encoding)

    def _say(self, lines: Sequence[str]) -> None:
        if lines:
            with suppress(OSError), self._program.log.own_words() as stream:
                emit("\n".join(lines) + "\n", None, stream)


def _can_be_rewritten(path: Path) -> bool:
    """Unlike a pipe or /dev/stdout, where each report would follow the last."""
    return not is_open_stream(path) and (path.is_file() or not path.exists())
