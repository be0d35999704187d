"""Changes a uv or pixi project through its manifest. Its next sync reverts any other change."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from ntpath import basename  # it knows both kinds of slash

from packaging.utils import canonicalize_name

from tfdoctor.core.snapshot import Snapshot
from tfdoctor.core.snapshot.software import CondaPackage, PixiProject, Python, UvProject
from tfdoctor.core.versions import numbers
from tfdoctor.fix.installers import Installers, PackageInstall
from tfdoctor.fix.plan import Command, Work
from tfdoctor.knowledge.facts.build import parent

# From this version on, CUDA is declared on a platform and not under [system-requirements].
_PIXI_WITH_RICH_PLATFORMS = (0, 71)


def installers_for(snapshot: Snapshot, python: Python) -> Installers:
    if snapshot.conda and snapshot.conda.pixi_manifest:
        project = python.pixi_project or PixiProject()
        return PixiInstallers(snapshot, python, snapshot.conda.pixi_manifest, project)
    if python.uv_project:
        return UvInstallers(snapshot, python, python.uv_project)
    return Installers(snapshot, python)


@dataclass(frozen=True)
class UvInstallers(Installers):
    project: UvProject

    @property
    def uv(self) -> str:
        return self.python.tools.get("uv", "uv")

    @property
    def project_files(self) -> tuple[str, ...]:
        return tuple(f"{self.project.folder}/{name}" for name in ("pyproject.toml", "uv.lock"))

    def uninstall(self, names: Sequence[str]) -> Work:
        declared = [name for name in names if name in self.project.declared]
        edit = self._edit("remove", "--no-sync", *declared) if declared else Work()
        return edit + super().uninstall(names)

    def install(self, install: PackageInstall) -> Work:
        """`uv sync` would also move other packages, so the project is only told of the change."""
        # The project must name what is installed, so every suspect in the plan is downgraded.
        work = super().install(replace(install, likely=(), other_suspects=()))
        wanted = [text for text in install.requirements if text not in install.rewritten]
        if install.bare or not wanted:  # a project cannot leave out a package's dependencies
            return work
        if self.project.is_only_a_workspace:
            return work + self._edit("lock", *(f"--upgrade-package={text}" for text in wanted))
        return work + self._edit("add", "--no-sync", *install.options(), *wanted)

    def _edit(self, action: str, *arguments: str) -> Work:
        where = ("--project", self.project.folder, "--python", self.python.executable)
        command = Command((self.uv, action, *where, *arguments))
        return Work(
            (command,), ({"kind": "edit-project", "words": command.words, "variables": {}},)
        )


@dataclass(frozen=True)
class PixiInstallers(Installers):
    manifest: str
    project: PixiProject

    @property
    def project_files(self) -> tuple[str, ...]:
        return self.manifest, f"{parent(self.manifest)}/pixi.lock"

    def uninstall(self, names: Sequence[str]) -> Work:
        """pixi has no pip, and its own `remove` refuses what the manifest does not name."""
        uv = (self._program, "exec", "uv", "pip", "uninstall", "--python", self.python.executable)
        return Work.of([*self._remove(names, "--pypi"), Command((*uv, *names))])

    def install(self, install: PackageInstall) -> Work:
        wanted = [text for text in install.requirements if text not in install.rewritten]
        apply = "reinstall" if install.rewritten else "install"
        return Work.of([*self._add(wanted, "--pypi"), self._for_environment(apply)])

    def conda_remove(self, records: Iterable[CondaPackage]) -> Work:
        names = [record.name for record in records]
        return Work.of([*self._remove(names), self._for_environment("install")])

    def conda_install(
        self, specs: Sequence[str], channel: str, cuda: str | None, again: bool
    ) -> Work:
        commands = [self._declare_cuda(cuda)] if cuda else []
        commands += [*self._add(specs), self._for_environment("reinstall" if again else "install")]
        variables = {"CONDA_OVERRIDE_CUDA": cuda} if cuda else {}
        return Work.of(Command(command.words, variables) for command in commands)

    @property
    def _program(self) -> str:
        return self.python.tools.get("pixi", "pixi")

    @property
    def _own_feature(self) -> str:
        """The first feature is the one that the fewest other environments share."""
        return next(iter(self.project.features), basename(self.python.prefix))

    def _features_declaring(self, name: str, options: Sequence[str]) -> list[str]:
        features = self.project.pypi_features if "--pypi" in options else self.project.features
        return [f for f, names in features.items() if name in map(_name_in, names)]

    def _add(self, texts: Sequence[str], *options: str) -> Iterator[Command]:
        """Features' ranges all apply together, so a package is changed where it is declared."""
        by_feature: dict[str, list[str]] = {}
        for text in texts:
            for feature in self._features_declaring(_name_in(text), options) or [self._own_feature]:
                by_feature.setdefault(feature, []).append(text)
        for feature, wanted in by_feature.items():
            yield self._pixi("add", "--no-install", *_feature_option(feature), *options, *wanted)

    def _remove(self, names: Sequence[str], *options: str) -> Iterator[Command]:
        for name in names:
            for feature in self._features_declaring(canonicalize_name(name), options):
                yield self._pixi(
                    "remove", "--no-install", *_feature_option(feature), *options, name
                )

    def _declare_cuda(self, cuda: str) -> Command:
        if numbers(self.project.version) >= _PIXI_WITH_RICH_PLATFORMS:
            platform = self.project.platform or "linux-64"
            return self._pixi("workspace", "platform", "edit", platform, "--cuda", cuda)
        feature = _feature_option(self._own_feature)
        return self._pixi("workspace", "system-requirements", "add", *feature, "cuda", cuda)

    def _for_environment(self, action: str) -> Command:
        return self._pixi(action, "--environment", basename(self.python.prefix))

    def _pixi(self, action: str, *arguments: str) -> Command:
        return Command((self._program, action, "--manifest-path", self.manifest, *arguments))


def _feature_option(feature: str) -> list[str]:
    return [] if feature == "default" else [f"--feature={feature}"]


def _name_in(requirement: str) -> str:
    return canonicalize_name(re.split(r"[^\w.-]", requirement.rpartition("::")[2])[0])
