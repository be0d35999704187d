"""Goes through a plan's operations as a transaction would, with a dry run in place of each."""

import os
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from tfdoctor.agent.transaction.common import Data, Failure, name_in
from tfdoctor.agent.transaction.processes import Signals, Stopped
from tfdoctor.agent.transaction.variables import with_exports
from tfdoctor.core.snapshot import Snapshot
from tfdoctor.fix.confirmation import Change, Confirmation
from tfdoctor.fix.dry_run.answers import NoAnswer, Refusal, total
from tfdoctor.fix.dry_run.conda import resolve_with_conda
from tfdoctor.fix.dry_run.pip import PipDryRun
from tfdoctor.fix.dry_run.running import QuietRunner
from tfdoctor.fix.dry_run.uv import UvDryRun, try_lock
from tfdoctor.fix.job import job_for
from tfdoctor.fix.plan import NEW_ENVIRONMENT, Plan
from tfdoctor.knowledge.facts.packages import installed

_ONLY_FILES = ("symlink", "rename")
_LEAVE_NO_TRACE = {"PYTHONDONTWRITEBYTECODE": "1", "UV_PYTHON_DOWNLOADS": "never"}


def unconfirmed(plan: Plan, reason: str) -> Plan:
    return (
        replace(plan, confirmation=Confirmation("unconfirmed", reason)) if plan.runnable else plan
    )


def confirmed(plan: Plan, snapshot: Snapshot, variables: Mapping[str, str]) -> Plan:
    """The plan with its confirmation. One that changes no package needs none."""
    job = job_for(plan)
    operations = [each for step in plan.runnable for each in step.operations]
    operations = [each for each in operations if each["kind"] not in _ONLY_FILES]
    if job is None or not operations:
        return plan
    try:
        with Signals(), ExitStack() as tidy_up:
            scratch = tidy_up.enter_context(tempfile.TemporaryDirectory(prefix="tfdoctor-"))
            lock = Path(job["prefix"], ".lock")  # uv makes it even for a dry run
            if job["uv"] and not job["create"] and not os.path.lexists(lock):
                tidy_up.callback(_remove, lock)
            confirmation = _DryRun(job, snapshot, variables, scratch).of(operations)
    except Stopped as stopped:
        raise SystemExit(128 + stopped.number) from None
    except OSError as error:
        return unconfirmed(plan, f"the dry run could not be made: {error.strerror}")
    return replace(plan, confirmation=confirmation)


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


class _DryRun:
    def __init__(
        self, job: Data, snapshot: Snapshot, variables: Mapping[str, str], scratch: str
    ) -> None:
        self._job, self._snapshot, self._scratch = job, snapshot, scratch
        settings = {**with_exports(dict(variables), job["exports"]), **_LEAVE_NO_TRACE}
        if job["uv"] and job["project_files"]:  # for the indexes that it names
            settings["UV_PROJECT"] = os.path.dirname(job["project_files"][0])
        self._runner = QuietRunner(settings | {"TMPDIR": scratch})
        self._bounds = Path(scratch, job["bounds_file"])
        self._bounds.write_text("".join(f"{bound}\n" for bound in job["bounds"]), "utf-8")
        self._changes: dict[str, Change] = {}
        self._sizes: list[int | None] = []
        self._installers: list[str] = []
        self._notes: list[str] = []

    def of(self, operations: Iterable[Mapping[str, Data]]) -> Confirmation:
        try:
            for operation in operations:
                self._try(dict(operation))
        except Refusal as refusal:
            return Confirmation("refused", str(refusal), (self._installers[-1],))
        except NoAnswer as reason:
            return Confirmation("unconfirmed", str(reason))
        except Failure as failure:
            return Confirmation("unconfirmed", f"the dry run could not be prepared: {failure}")
        changes = [change for _, change in sorted(self._changes.items())]
        return Confirmation(
            "confirmed",
            installers=tuple(dict.fromkeys(self._installers)),
            changes=tuple(change for change in changes if change.before or change.after),
            download_bytes=total(self._sizes),
            notes=tuple(dict.fromkeys(self._notes)),
        )

    def _try(self, operation: Data) -> None:
        match operation:
            case {"kind": "uninstall", "names": names}:
                self._record(Change(name, self._version_of(name), None) for name in names)
            case {"kind": "command", "removes": [name, version]}:
                self._record([Change(name, version, None)])
            case {"kind": "install"}:
                self._install(operation)
            case {"kind": "conda-install", "words": words, "variables": variables}:
                self._installers.append(Path(words[0]).stem)
                resolution = resolve_with_conda(words, variables, self._runner)
                self._record(resolution.changes)
                self._sizes.append(resolution.download_bytes)
            case {"kind": "edit-project", "words": [_, "lock", *_] as words}:
                self._installers.append(UvDryRun.name)
                try_lock(words, self._runner)
            case {"kind": "edit-project"}:
                self._notes.append("uv has no dry run for the change to the project's own files")
            case {"words": words}:
                raise NoAnswer(f"{Path(words[0]).stem} has no dry run for this change")
            case _:
                raise NoAnswer("one of its steps has no dry run")

    def _install(self, operation: Data) -> None:
        installer = self._installer
        self._installers.append(installer.name)
        options = ["--constraint", str(self._bounds), *(["--no-deps"] if operation["bare"] else [])]
        is_open = sum(map(len, operation["suspects"])) > 1
        try:
            chosen = installer.choose(operation["requirements"], options)
        except Refusal as refusal:
            if is_open or operation["trial"]:
                raise NoAnswer(
                    f"the fix must first find out which packages to change. For the likeliest "
                    f"ones, {installer.name} says: {refusal}"
                ) from None
            raise
        if operation["trial"]:
            self._notes.append("the fix tries this version first, and others if its trial fails")
        if is_open:
            self._notes.append("the fix first tries which packages matter, so the list may change")
        if again := [pin for pin in operation["again"] if name_in(pin) not in chosen]:
            chosen = installer.choose(again, ["--force-reinstall", "--no-deps"]) | chosen
        self._record(Change(name, self._version_of(name), new) for name, (new, _) in chosen.items())
        self._sizes += installer.sizes.of_all(url for _, url in chosen.values())

    @cached_property
    def _installer(self) -> PipDryRun | UvDryRun:
        python = self._stand_in() if self._job["create"] else self._job["python"]
        shared = (python, self._runner, self._scratch, str(self._bounds))
        return UvDryRun(self._job["uv"], *shared) if self._job["uv"] else PipDryRun(*shared)

    def _stand_in(self) -> str:
        """The Python of an empty environment like the new one, which does not exist yet."""
        create, prefix = self._job["create"], os.path.join(self._scratch, "environment")
        no_python = NoAnswer("the Python for the new environment is not installed yet")
        if "venv" not in create:  # conda would download one
            raise no_python
        try:
            self._runner.run([prefix if word == NEW_ENVIRONMENT else word for word in create])
        except Failure:
            raise no_python from None
        return prefix + str(self._job["python"]).removeprefix(NEW_ENVIRONMENT)

    def _version_of(self, name: str) -> str | None:
        package = None if self._job["create"] else installed(self._snapshot, name)
        return package.version if package else None

    def _record(self, changes: Iterable[Change]) -> None:
        """A package that one step removes and a later one installs has changed."""
        for change in changes:
            first = self._changes.get(change.name, change)
            self._changes[change.name] = replace(change, before=first.before)
