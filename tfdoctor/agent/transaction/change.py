"""The order of a transaction: lock, download, back up, change, check, then keep or undo."""

import os
import shutil
import time
from contextlib import ExitStack, suppress
from typing import Callable, Dict, NamedTuple, Optional

from ..packing import PACKAGE
from .backup import BEFORE, CHANGED, HEARTBEAT, Backup
from .common import Data, Failure, command_text, say
from .environment import UNDO_FOLDER, Environment
from .import_check import observe, what_got_worse
from .locking import locked
from .operations import Operations
from .processes import Runner, Signals, Stopped
from .undo_script import undo_words, write_undo
from .undoing import EDITED, go_back
from .variables import with_exports

UNFINISHED = "unfinished"
_MADE_BY_US = ".made-by-tfdoctor"
_UVS_LOCK = ".lock"

SecondCheck = Callable[[], Optional[str]]  # says what got worse


class Result(NamedTuple):
    folder: Optional[str] = None  # where the earlier files are, if the change was kept
    failure: Optional[str] = None
    signal: Optional[int] = None
    imports: bool = False  # whether TensorFlow was seen to import with the change


class Transaction:
    def __init__(self, job: Data, variables: Dict[str, str], sources: Dict[str, str]) -> None:
        self._job, self._variables, self._sources = job, variables, sources
        self._home = os.path.join(os.path.realpath(job["prefix"]), UNDO_FOLDER)
        self._folder = os.path.join(self._home, UNFINISHED)
        heartbeat = os.path.join(self._folder, HEARTBEAT)
        self._runner = Runner(with_exports(variables, job["exports"]), heartbeat)
        self._stage = "The fix"
        self._has_folder = self._made_environment = self._has_begun = self._imports = False
        self._had_uvs_lock = os.path.exists(os.path.join(job["prefix"], _UVS_LOCK))

    def run(self, second_check: Optional[SecondCheck] = None) -> Result:
        with Signals() as signals, ExitStack() as stack:
            try:
                try:
                    self._make_environment()
                    stack.enter_context(locked(self._home))
                    backup = self._change(second_check)
                finally:
                    signals.ignore()
                return Result(self._keep(backup), imports=self._imports)
            except (Exception, KeyboardInterrupt, Stopped) as error:
                failure = f"{self._stage} did not finish: {_reason(error)}."
                say(failure)
                self._go_back()
                number = error.number if isinstance(error, Stopped) else None
                return Result(None, failure, 2 if isinstance(error, KeyboardInterrupt) else number)

    def _make_environment(self) -> None:
        prefix, create = self._job["prefix"], self._job["create"]
        if not create or os.path.exists(os.path.join(prefix, _MADE_BY_US)):
            return
        if os.path.lexists(prefix):
            raise Failure(f"{prefix} exists already; remove it, or run this in another folder")
        self._made_environment = True
        self._runner.run(create)
        open(os.path.join(prefix, _MADE_BY_US), "w").close()

    def _change(self, second_check: Optional[SecondCheck]) -> Backup:
        job, scratch = self._job, os.path.join(self._folder, "downloads")
        self._make_folder()
        os.mkdir(scratch)
        environment = Environment.of(job["python"], job["project_files"], self._runner)
        trials = self._sources[PACKAGE + ".usual_jobs"]
        operations = Operations(job, environment, self._runner, scratch, trials)
        self._stage = "The download"
        say("Resolving and downloading. Nothing is changed yet.")
        actions = [list(map(operations.prepare, step["operations"])) for step in job["steps"]]
        self._stage = "The backup"
        before = observe(job["old_python"], Runner(self._variables))
        write_undo(self._folder, self._sources)
        backup = Backup(self._folder, environment)
        backup.keep(operations.footprint)
        self._has_begun = True
        for step, step_actions in zip(job["steps"], actions):
            self._stage = f"Step {step['number']}"
            say(f"{self._stage}: {step['text']}")
            for action in step_actions:
                action()
        shutil.rmtree(scratch)
        backup.save_changes(backup.changes())
        self._stage = "The fix"
        after = observe(job["python"], self._runner)
        worse = what_got_worse(before, after) or (second_check and second_check())
        if worse:
            raise Failure(f"the second check is worse than the first: {worse}")
        say(f"{after}.")
        self._imports = after.imports
        return backup

    def _make_folder(self) -> None:
        if Backup.found_in(self._folder):
            undo_command = command_text(undo_words(self._folder))
            raise Failure(f"an earlier fix was interrupted. Undo it first, with: {undo_command}")
        shutil.rmtree(self._folder, ignore_errors=True)  # what a killed download left
        self._has_folder = True
        os.mkdir(self._folder)

    def _keep(self, backup: Backup) -> Optional[str]:
        self._remove_uvs_lock()
        if not backup.changes()["files"]:
            shutil.rmtree(self._folder)
            say("Nothing needed to be changed.")
            return None
        if self._made_environment:
            open(os.path.join(self._folder, _MADE_BY_US), "w").close()
        folder = os.path.join(self._home, time.strftime("%Y%m%d-%H%M%S-") + str(os.getpid()))
        megabytes = max(1, round(backup.size() / 1e6))
        os.rename(self._folder, folder)
        say(f"To undo it, even without a network: {command_text(undo_words(folder))}")
        say(f"The backup takes {megabytes} MB. To free that space, delete {folder}")
        return folder

    def _go_back(self) -> None:
        backup = Backup.found_in(self._folder) if self._has_folder else None
        if self._made_environment:
            shutil.rmtree(self._job["prefix"], ignore_errors=True)
        elif self._has_folder:
            shutil.rmtree(os.path.join(self._folder, "downloads"), ignore_errors=True)
            self._remove_uvs_lock()
            if backup:
                say("Undoing the fix.")
                _undo(backup, was_killed=False)
                return
            shutil.rmtree(self._folder, ignore_errors=True)
            if self._has_begun:
                say(f"tfdoctor cannot undo the fix, because {self._folder} has been deleted.")
                return
        say("Nothing was changed: the environment is as it was.")

    def _remove_uvs_lock(self) -> None:
        if not self._had_uvs_lock:
            with suppress(OSError):
                os.remove(os.path.join(self._job["prefix"], _UVS_LOCK))


def undo(folder: str) -> int:
    """Undoes a finished change, or one whose process was killed. Returns an exit status."""
    home = os.path.dirname(folder)
    prefix, unfinished = os.path.dirname(home), os.path.join(home, UNFINISHED)
    with Signals() as signals:
        signals.ignore()
        try:
            with locked(home):
                if folder != unfinished:
                    if Backup.found_in(unfinished):
                        undo_command = command_text(undo_words(unfinished))
                        raise Failure(f"a later fix was interrupted. First run: {undo_command}")
                    shutil.rmtree(unfinished, ignore_errors=True)
                    os.rename(folder, unfinished)  # so that a kill from here on is noticed
                made_environment = os.path.exists(os.path.join(unfinished, _MADE_BY_US))
                backup = Backup.found_in(unfinished)
                if backup is None:
                    shutil.rmtree(unfinished)
                    say("That fix had changed nothing.")
                    return 0
                untouched = made_environment and _is_untouched(backup)
                if not untouched:
                    return int(not _undo(backup, was_killed=True))
            shutil.rmtree(prefix)
            say(f"The new environment {prefix} is removed.")
            return 0
        except (Failure, OSError) as error:
            say(f"tfdoctor: the fix was not undone: {_reason(error)}.")
            return 1


def _is_untouched(backup: Backup) -> bool:
    """Whether the user has written nothing into the environment since the fix ended."""
    ended = os.stat(os.path.join(backup.folder, _MADE_BY_US)).st_mtime_ns
    return not any(
        os.lstat(os.path.join(folder, name)).st_mtime_ns > ended
        for folder, _, names in os.walk(backup.environment.prefix)
        if not folder.endswith(("__pycache__", UNDO_FOLDER))
        for name in names
    )


def _undo(backup: Backup, was_killed: bool) -> bool:
    try:
        notes = go_back(backup, was_killed)
    except (Failure, OSError) as error:
        say(f"tfdoctor: the undo did not finish: {_reason(error)}.")
        say(f"To try again: {command_text(undo_words(backup.folder))}")
        return False
    edited = os.path.join(backup.folder, EDITED)
    if os.path.exists(edited):
        saved = os.path.join(os.path.dirname(backup.folder), time.strftime("edited-%Y%m%d-%H%M%S"))
        os.rename(edited, saved)
        notes.append(f"Files of these packages that you had edited are in {saved}")
    # Remove the record first, so that a half-deleted folder does not look like an unfinished fix.
    for name in (BEFORE, CHANGED):
        with suppress(FileNotFoundError):
            os.remove(os.path.join(backup.folder, name))
    shutil.rmtree(backup.folder, ignore_errors=True)
    say("The fix is undone." if notes else "The fix is undone, and the environment is as it was.")
    for note in notes:
        say(note)
    return True


def _reason(error: BaseException) -> str:
    if isinstance(error, KeyboardInterrupt):
        return "it was interrupted"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return (
        str(error) if isinstance(error, (Failure, Stopped)) else f"{type(error).__name__}: {error}"
    )
