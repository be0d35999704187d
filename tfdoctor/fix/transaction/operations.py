"""The operations of a plan. Each is prepared before any of them changes the environment."""

import os
from typing import Callable, List, Optional

from .backup import Footprint
from .common import Data, Failure
from .environment import Environment
from .installers import Download, Installer, Pip, Uv
from .processes import Runner

Action = Callable[[], None]


class Operations:
    def __init__(self, job: Data, environment: Environment, runner: Runner, scratch: str) -> None:
        self._job, self._environment, self._runner = job, environment, runner
        self._scratch = scratch
        self._known_installer: Optional[Installer] = None
        self._downloads: List[Download] = []
        self.footprint = Footprint()
        self._bounds = os.path.join(scratch, job["bounds_file"])
        with open(self._bounds, "w") as file:
            file.writelines(bound + "\n" for bound in job["bounds"])

    def prepare(self, operation: Data) -> Action:
        """Resolves and downloads, and gives the function that makes the change."""
        prepare: Callable[[Data], Action] = getattr(self, "_" + operation["kind"].replace("-", "_"))
        return prepare(operation)

    def _installer(self) -> Installer:
        if self._known_installer is None:
            job = self._job
            shared = (job["python"], self._runner, self._scratch, self._bounds)
            self._known_installer = Uv(job["uv"], *shared) if job["uv"] else Pip(*shared)
        return self._known_installer

    def _uninstall(self, operation: Data) -> Action:
        installer = self._installer()
        self.footprint.packages.update(operation["names"])
        return lambda: installer.uninstall(operation["names"])

    def _install(self, operation: Data) -> Action:
        installer = self._installer()
        download = Download(os.path.join(self._scratch, f"packages-{len(self._downloads)}"))
        self._downloads.append(download)
        installer.download(
            download, operation["requirements"], operation["again"], operation["bare"]
        )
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
        variables = dict(self._runner.variables, **operation["variables"])
        words = [self._bounds if w == self._job["bounds_file"] else w for w in operation["words"]]
        self._runner.run([*words, *more], variables)
