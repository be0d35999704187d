"""pip's dry run."""

import os
import re
import tempfile
from pathlib import Path

from tfdoctor.agent.transaction.common import canonical, read_json
from tfdoctor.agent.transaction.installers import Pip
from tfdoctor.fix.dry_run.answers import NO_INDEX, NoAnswer, Refusal
from tfdoctor.fix.dry_run.running import SECONDS_FOR_AN_INDEX, QuietRunner
from tfdoctor.fix.dry_run.sizes import Sizes

_WITH_DRY_RUN, _WITHOUT_DOWNLOADS = (22, 2), (25, 3)
# Before 25.3, a dry run downloads every wheel after it has resolved. This leaves that step out.
# It uses pip's private names, but only in those past releases, which no longer change.
_START_OLDER_PIP = """
import os, sys
borrowed = sys.argv.pop(1)
sys.path[:] = ([os.path.dirname(borrowed)] if borrowed else []) + [p for p in sys.path if p]
from pip._internal.cli.main import main
from pip._internal.operations.prepare import RequirementPreparer as Preparer
from pip._internal.utils.direct_url_helpers import direct_url_from_link
prepare = Preparer.prepare_linked_requirement
def from_metadata(self, requirement, *more, **options):
    metadata = prepare(self, requirement, *more, **options)
    if requirement.needs_more_preparation:
        requirement.get_dist = lambda: metadata
        requirement.download_info = direct_url_from_link(requirement.link)
    return metadata
Preparer.prepare_linked_requirement = from_metadata
Preparer.prepare_linked_requirements_more = lambda *more, **options: None
sys.exit(main())
"""
_IMPATIENT = {
    "PIP_RETRIES": "0",
    "PIP_TIMEOUT": str(SECONDS_FOR_AN_INDEX),
    "PIP_DEFAULT_TIMEOUT": str(SECONDS_FOR_AN_INDEX),
    "PIP_NO_INPUT": "1",
}
_LOGGED = re.compile(r"\d{4}-\d\d-\d\dT[\d:,]+ (.*)")
_DOWNLOAD = re.compile(r"Downloading \S+(?: \((\d+(?:\.\d+)?) (bytes|kB|MB)\))?")
_UNITS = {"bytes": 1, "kB": 1e3, "MB": 1e6}
_NOT_FETCHED = re.compile(r"Could not fetch URL \S+ (?!404 )")
_NO_SOLUTION = re.compile(
    r"ERROR: (Cannot install .* conflicting dep|No matching distribution |Package .* different Py)"
)


class PipDryRun(Pip):
    """It finds pip and the user's settings just as the transaction will."""

    name = "pip"

    def __init__(self, python: str, runner: QuietRunner, scratch: str, bounds: str) -> None:
        super().__init__(python, runner, scratch, bounds)
        self._quiet = runner
        self._configured.update(_IMPATIENT)
        self.sizes = Sizes(self._configured, "PIP_")
        if self._version < _WITH_DRY_RUN:
            if "(python 3.6)" in runner.output([*self._pip, "-V"], self._plain):
                raise NoAnswer("no pip for Python 3.6 has a dry run")
            self._borrow_newer_pip()

    def choose(self, wanted: list[str], options: list[str]) -> dict[str, tuple[str, str | None]]:
        """Each package that would be written, with its version and its file's address."""
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        log, report = folder / "log", folder / "report.json"
        words = [*self._program(), "install", "--dry-run", "--use-feature=fast-deps"]
        words += ["--report", str(report), "--log", str(log), *options, *wanted]
        lines: list[str] = []

        def on_line(line: str) -> None:
            if logged := _LOGGED.fullmatch(line):
                lines.append(logged[1].strip())
                self._stop_if_hopeless(lines[-1])

        if self._quiet.watch(words, self._configured, log, on_line):
            raise failure_in(lines)
        return {
            canonical(each["metadata"]["name"]): (
                each["metadata"]["version"],
                each["download_info"]["url"],
            )
            for each in read_json(str(report))["install"]
        }

    def _program(self) -> list[str]:
        if self._version >= _WITHOUT_DOWNLOADS:
            return self._pip
        borrowed = self._pip[-1] if os.path.dirname(self._pip[-1]) else ""
        return [self._python, "-c", _START_OLDER_PIP, borrowed]

    def _stop_if_hopeless(self, line: str) -> None:
        if download := _DOWNLOAD.fullmatch(line):
            amount, unit = download.groups()
            is_small = ".metadata" in line
            self._quiet.allow_download(
                float(amount) * _UNITS[unit] if unit else 0 if is_small else None
            )
        elif _NOT_FETCHED.match(line) and "timed out" in line:  # it would wait for each package
            raise NoAnswer(NO_INDEX)


def failure_in(lines: list[str]) -> Exception:
    """pip words a dead index like a missing package. Only its log tells them apart."""
    if any(map(_NOT_FETCHED.match, lines)):
        return NoAnswer(NO_INDEX)
    first = next((at for at, line in enumerate(lines) if _NO_SOLUTION.match(line)), None)
    if first is None:
        return NoAnswer("pip's dry run failed for another reason than the plan's versions")
    said = [lines[first].removeprefix("ERROR: ").rstrip(".") + "."]
    rest = lines[first + 1 :]
    if (heading := "The conflict is caused by:") in rest:
        causes = [*rest[rest.index(heading) + 1 :], ""]
        said += [heading, "; ".join(causes[: causes.index("")])]
    return Refusal(" ".join(said))
