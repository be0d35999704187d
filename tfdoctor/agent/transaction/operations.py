"""The operations of a plan. Each is prepared before any of them changes the environment."""

import os
import tempfile
from typing import Callable, Container, List, Optional, Tuple

from .backup import Footprint
from .common import Data, Failure, name_in, say
from .environment import Environment
from .installers import Download, Installer, Pip, Uv
from .processes import Runner
from .suspects import find_culprits
from .version_search import newest_that_passes

Action = Callable[[], None]
_REALLY_DO_IT = {
    "CONDA_DRY_RUN": "false",
    "MAMBA_DRY_RUN": "false",
    "UV_FROZEN": "0",
    "UV_LOCKED": "0",
}


class Operations:
    def __init__(
        self, job: Data, environment: Environment, runner: Runner, scratch: str, trials: str
    ) -> None:
        """`trials` is the source of the program that runs a trial."""
        self._trials = trials
        self._job, self._environment, self._runner = job, environment, runner
        self._scratch = scratch
        self._known_installer: Optional[Installer] = None
        self.footprint = Footprint()
        self._bounds = os.path.join(scratch, job["bounds_file"])
        self._write_bounds()

    def prepare(self, operation: Data) -> Action:
        """Resolves and downloads, and gives the function that makes the change."""
        prepare: Callable[[Data], Action] = getattr(self, "_" + operation["kind"].replace("-", "_"))
        return prepare(operation)

    def _write_bounds(self, innocent: Container[str] = ()) -> None:
        with open(self._bounds, "w") as file:
            file.writelines(b + "\n" for b in self._job["bounds"] if name_in(b) not in innocent)

    def _installer(self) -> Installer:
        if self._known_installer is None:
            job = self._job
            shared = (job["python"], self._runner, self._scratch, self._bounds)
            if job["uv"] and job["project_files"]:  # for the indexes that it names
                self._runner.variables["UV_PROJECT"] = os.path.dirname(job["project_files"][0])
            self._known_installer = Uv(job["uv"], *shared) if job["uv"] else Pip(*shared)
        return self._known_installer

    def _uninstall(self, operation: Data) -> Action:
        installer = self._installer()
        self.footprint.packages.update(operation["names"])
        return lambda: installer.uninstall(operation["names"])

    def _install(self, operation: Data) -> Action:
        installer = self._installer()
        wanted, (likely, others) = operation["requirements"], operation["suspects"]
        if len(likely + others) > 1:
            culprits = find_culprits(
                likely,
                others,
                lambda text: self._unpacked(text)[1],
                self._job["python"],
                self._runner,
            )
            if not culprits and operation["is_only_a_guess"] and len(self._job["steps"]) == 1:
                raise Failure(
                    "TensorFlow fails with the earlier versions too, so none of these packages "
                    "is the cause"
                )
            wanted = [*(text for text in wanted if text not in likely), *(culprits or likely)]
            self._write_bounds({name_in(text) for text in likely if text not in wanted})
        if operation.get("trial"):
            found = self._search(wanted[0], operation["trial"])
            if found is None:
                return lambda: None
            wanted = [found]
        download = self._download(wanted, operation["again"], operation["bare"])
        self.footprint.is_known &= download.is_exact
        self.footprint.packages.update(download.pins)
        homes = [*self._environment.layout["sites"][:2], os.curdir]
        self.footprint.paths.update(
            os.path.normpath(os.path.join(home, file)) for home in homes for file in download.files
        )

        def install() -> None:
            installer.install(download)
            present = {record.name for record in self._environment.records().values()}
            absent = sorted({*download.pins} - present)
            if absent:
                raise Failure(f"the installer did not put {absent[0]} into this environment")

        return install

    def _download(self, wanted: List[str], again: List[str], bare: bool) -> Download:
        download = Download(tempfile.mkdtemp(prefix="packages-", dir=self._scratch))
        self._installer().download(download, wanted, again, bare)
        return download

    def _search(self, requirement: str, trial: str) -> Optional[str]:
        command = [self._job["python"], "-c", self._trials, trial, self._scratch]
        found = newest_that_passes(requirement, command, self._unpacked, self._runner)
        if found is None:
            problem = f"no other version of {name_in(requirement)} was found that works here"
            if sum(len(step["operations"]) for step in self._job["steps"]) == 1:
                raise Failure(problem)
            say(f"That package stays as it is: {problem}.")
        return found

    def _unpacked(self, requirement: str) -> Tuple[str, str]:
        """The version that the installer chooses, and a folder to import it from."""
        download = self._download([requirement], [], bare=True)
        self._installer().unpack(download)
        records = [name for name in os.listdir(download.folder) if name.endswith(".dist-info")]
        version = os.path.splitext(records[0])[0].partition("-")[2] if records else ""
        return version, download.folder

    def _edit_project(self, operation: Data) -> Action:
        return lambda: self._run(operation)

    def _conda_install(self, operation: Data) -> Action:
        self._run(operation, "--download-only")
        return self._command(operation)

    def _command(self, operation: Data) -> Action:
        self.footprint.is_known = False
        if_exists = operation.get("if_exists")

        def run() -> None:
            if not if_exists or os.path.exists(if_exists):
                self._run(operation)

        return run

    def _symlink(self, operation: Data) -> Action:
        link = os.path.abspath(operation["link"])
        self._may_touch(link)

        def make() -> None:
            if os.path.lexists(link):
                os.remove(link)
            os.symlink(os.path.abspath(operation["target"]), link)

        return make

    def _rename(self, operation: Data) -> Action:
        path, to = operation["path"], operation["to"]
        self._may_touch(path)
        for folder, folders, files in os.walk(path):
            for name in folders + files:
                self._may_touch(os.path.join(folder, name))

        def rename() -> None:
            if os.path.lexists(path) and os.path.lexists(to):
                raise Failure(f"{to} exists already")
            if os.path.lexists(path):
                os.rename(path, to)

        return rename

    def _may_touch(self, path: str) -> None:
        folder, name = os.path.split(path)
        self.footprint.paths.add(os.path.join(self._environment.relative(folder), name))

    def _run(self, operation: Data, *more: str) -> None:
        variables = {**self._runner.variables, **_REALLY_DO_IT, **operation["variables"]}
        words = [self._bounds if w == self._job["bounds_file"] else w for w in operation["words"]]
        self._runner.run([*words, *more], variables)
