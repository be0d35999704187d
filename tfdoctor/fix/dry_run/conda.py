"""The dry run of conda, mamba and micromamba."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from tfdoctor.fix.confirmation import Change
from tfdoctor.fix.dry_run.answers import NO_INDEX, NoAnswer, Refusal, Resolution, total
from tfdoctor.fix.dry_run.mamba_channel import is_silent
from tfdoctor.fix.dry_run.running import SECONDS_FOR_AN_INDEX, QuietRunner

_IMPATIENT = {
    f"{tool}_REMOTE_{setting}": str(value)
    for tool in ("CONDA", "MAMBA")
    for setting, value in {
        "CONNECT_TIMEOUT_SECS": SECONDS_FOR_AN_INDEX,
        "READ_TIMEOUT_SECS": SECONDS_FOR_AN_INDEX,
        "MAX_RETRIES": 0,
        "BACKOFF_FACTOR": 0,
    }.items()
}
_NO_SOLUTION = re.compile(r"Unsatisfiable|PackagesNotFound|ResolvePackageNotFound|SpecsConfig")
_NOT_FETCHED = re.compile(
    r"HTTPError|UnavailableInvalidChannel|SSLError|ProxyError"  # conda
    r"|Download error|Unable to retrieve repodata|not loaded"
)


class _Package(msgspec.Struct):
    name: str
    version: str
    build_string: str = ""
    size: int | None = None


class _Actions(msgspec.Struct, rename="upper"):
    fetch: list[_Package] = []
    link: list[_Package] = []
    unlink: list[_Package] = []


class _Logged(msgspec.Struct):
    level: str = ""
    message: str = ""


class _Answer(msgspec.Struct):
    success: bool = False
    actions: _Actions = msgspec.field(default_factory=_Actions)
    exception_name: str = ""  # conda
    message: str = ""
    solver_problems: list[str] = []  # mamba
    log_history: list[_Logged] = []


def resolve_with_conda(
    words: Sequence[str], variables: Mapping[str, str], runner: QuietRunner
) -> Resolution:
    program, channel = words[0], words[words.index("--channel") + 1]
    if Path(program).stem.endswith("mamba") and is_silent(program, channel, runner):
        raise NoAnswer(NO_INDEX)
    settings = {**runner.variables, **variables, **_IMPATIENT}
    return resolution_in(runner.finish([*words, "--dry-run", "--json"], settings, False).printed)


def resolution_in(printed: str) -> Resolution:
    try:
        answer = msgspec.json.decode(printed, type=_Answer)
    except msgspec.DecodeError:  # as from a mamba that cannot load a channel
        raise NoAnswer("the dry run gave no result; perhaps a channel did not answer") from None
    if not answer.success:
        raise _failure_in(answer)
    old = {package.name: package for package in answer.actions.unlink}
    new = {package.name: package for package in answer.actions.link}
    changes = [_change(name, old.get(name), new.get(name)) for name in old | new]
    return Resolution(changes, total(package.size for package in answer.actions.fetch))


def _change(name: str, old: _Package | None, new: _Package | None) -> Change:
    if old and new and old.version == new.version and old.build_string != new.build_string:
        return Change(name, *(f"{each.version}={each.build_string}" for each in (old, new)))
    return Change(name, old.version if old else None, new.version if new else None)


def _failure_in(answer: _Answer) -> Exception:
    logged = " ".join(entry.message for entry in answer.log_history)
    if _NOT_FETCHED.search(f"{answer.exception_name} {logged}"):
        return NoAnswer(NO_INDEX)
    if answer.solver_problems:
        explained = [entry.message for entry in answer.log_history if entry.level == "error"]
        return Refusal("; ".join(explained or answer.solver_problems))
    if _NO_SOLUTION.search(answer.exception_name):
        return Refusal(answer.message.partition("Current channels:")[0])
    return NoAnswer("the dry run failed for another reason than the plan's versions")
