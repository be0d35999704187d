"""uv's dry run."""

import re
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from packaging.utils import parse_sdist_filename, parse_wheel_filename

from tfdoctor.agent.transaction.common import canonical
from tfdoctor.agent.transaction.installers import Uv
from tfdoctor.fix.dry_run.answers import NO_INDEX, NoAnswer, Refusal
from tfdoctor.fix.dry_run.running import SECONDS_FOR_AN_INDEX, QuietRunner
from tfdoctor.fix.dry_run.sizes import Sizes

_IMPATIENT = {
    "UV_HTTP_RETRIES": "0",
    "UV_HTTP_TIMEOUT": str(SECONDS_FOR_AN_INDEX),
    "UV_HTTP_CONNECT_TIMEOUT": str(SECONDS_FOR_AN_INDEX),
    "NO_COLOR": "1",
}
_CHOSEN = re.compile(r" \+ ([\w.-]+)==(\S+)")
_FILE = re.compile(
    r"for: (https?://[^\s?#]+/([^\s/?#]+\.(?:whl|tar\.gz|zip)))(?:\.metadata)?(\?\S*)?"
)
_STREAMED = re.compile(r"Range requests not supported for `?([^\s`;]+)")
_NO_SOLUTION = re.compile(r"No solution found when resolving dependencies[^\n]*\n(.*)", re.DOTALL)
_NOT_FETCHED = re.compile(
    r"Failed to (fetch|download)|could not be queried|network was disabled|40[13] (Unauth|Forbid)"
)
_LOG_LINE = ("DEBUG ", "TRACE ", "INFO ", "WARN ")
_DECORATION = re.compile(r"^\s*(cause:|[\u2500-\u25ff]+)", re.MULTILINE)


class UvDryRun(Uv):
    """It uses the same indexes as the transaction will."""

    name = "uv"

    def __init__(
        self, program: str, python: str, runner: QuietRunner, scratch: str, bounds: str
    ) -> None:
        super().__init__(program, python, runner, scratch, bounds)
        self._quiet = runner
        self.sizes = Sizes(self._variables, "UV_")

    def choose(self, wanted: list[str], options: list[str]) -> dict[str, tuple[str, str | None]]:
        """Each package that would be written, with its version and its file's address."""
        words = [*self._command("install"), *self._indexes, "--dry-run", "--verbose"]
        lines: list[str] = []
        urls: dict[str, str] = {}  # by file name; uv names them only in its log

        def on_line(line: str) -> None:
            if file := _FILE.search(line):
                urls[unquote(file[2])] = file[1] + (file[3] or "")
            elif streamed := _STREAMED.search(line):
                self._quiet.allow_download(self.sizes.of(urls.get(streamed[1])))
            lines.append(line)

        log = Path(tempfile.mkdtemp(dir=self._scratch), "log")
        variables = self._variables | _IMPATIENT
        variables.pop("RUST_LOG", None)
        if self._quiet.watch([*words, *options, *wanted], variables, log, on_line):
            raise failure_in(lines)
        by_release = {_release_in(name): url for name, url in urls.items()}
        chosen = [(canonical(each[1]), each[2]) for each in map(_CHOSEN.match, lines) if each]
        return {name: (version, by_release.get((name, version))) for name, version in chosen}


def try_lock(words: Sequence[str], runner: QuietRunner) -> None:
    """Of uv's commands that edit a project, only `lock` has a dry run."""
    variables = runner.variables | _IMPATIENT | {"UV_FROZEN": "0", "UV_LOCKED": "0"}
    finished = runner.finish([*words, "--dry-run"], variables, errors=True)
    if finished.status:
        raise failure_in(finished.printed.splitlines())


def failure_in(lines: list[str]) -> Exception:
    printed = "\n".join(line for line in lines if not line.startswith(_LOG_LINE))
    if _NOT_FETCHED.search(" ".join(printed.split())):
        return NoAnswer(NO_INDEX)
    reason = _NO_SOLUTION.search(printed)
    if reason is None or "Failed to build" in printed:
        return NoAnswer("uv's dry run failed for another reason than the plan's versions")
    return Refusal(_DECORATION.sub("", reason[1]))


def _release_in(file: str) -> tuple[str, str] | None:
    with suppress(ValueError):
        parse = parse_wheel_filename if file.endswith(".whl") else parse_sdist_filename
        name, version = parse(file)[:2]
        return name, str(version)
    return None
