"""How the tool that manages the target changes it: pip, uv, conda, mamba or micromamba."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace

from tfdoctor.core.snapshot import Snapshot
from tfdoctor.core.snapshot.software import CondaPackage, Python
from tfdoctor.core.versions import minor_of, numbers
from tfdoctor.fix.plan import (
    BOUNDS_FILE,
    NEW_ENVIRONMENT,
    Action,
    Activate,
    Command,
    Work,
    WriteFile,
)
from tfdoctor.knowledge.facts.build import installed_build
from tfdoctor.knowledge.facts.machine import on_windows
from tfdoctor.knowledge.facts.packages import installed

_PIP_THAT_READS_ALL_WHEELS = (20, 3)


@dataclass(frozen=True)
class PackageInstall:
    requirements: tuple[str, ...]
    rewritten: tuple[str, ...] = ()  # pins of damaged packages, which keep their version
    returning: tuple[str, ...] = ()  # pins of packages that an earlier step removes
    bounds: Mapping[str, str] | None = None  # given where it brings TensorFlow's dependencies
    bare: bool = False  # without dependencies
    anchor: tuple[str, ...] = ()  # the pin that keeps TensorFlow as it is
    likely: tuple[str, ...] = ()  # the requirements that downgrade a suspected package
    other_suspects: tuple[str, ...] = ()
    trial: str | None = None  # that the chosen version must pass

    def operation(self) -> dict[str, object]:
        return {
            "kind": "install",
            "requirements": [*self.requirements, *self.anchor],
            "again": [*self.rewritten, *self.returning],
            "bare": self.bare,
            "trial": self.trial,
            "is_only_a_guess": {*self.requirements} == {*self.likely},
            "suspects": [list(self.likely), list(self.other_suspects)],
        }

    def bounds_file(self) -> list[WriteFile]:
        lines = tuple(name + bound for name, bound in (self.bounds or {}).items())
        return [WriteFile(BOUNDS_FILE, lines)] if lines else []

    def options(self) -> list[str]:
        if self.bare:
            return ["--no-deps"]
        return ["--constraint", BOUNDS_FILE] if self.bounds else []


@dataclass(frozen=True)
class NewEnvironmentWork:
    create: Command
    python: str
    uv: str | None
    work: Work


@dataclass(frozen=True)
class Installers:
    snapshot: Snapshot
    python: Python

    @property
    def conda_tool(self) -> str | None:
        tools = self.python.tools
        return next(
            (tools[name] for name in ("mamba", "conda", "micromamba") if name in tools), None
        )

    @property
    def uv(self) -> str | None:
        """The program, where uv takes the place of pip."""
        uses_uv = not self.python.has_pip and ("uv" in self.python.tools or self.python.made_by_uv)
        build = installed_build(self.snapshot)
        if build and not build.site.startswith(self.python.prefix):
            return None  # uv does not count the base Python's packages, and would install them anew
        return self.python.tools.get("uv", "uv") if uses_uv else None

    @property
    def project_files(self) -> tuple[str, ...]:
        return ()

    def uninstall(self, names: Sequence[str]) -> Work:
        operation = {"kind": "uninstall", "names": list(names)}
        return Work((*self._prepare_pip(), self._pip("uninstall", *names)), (operation,))

    def install(self, install: PackageInstall) -> Work:
        commands: list[Action] = [*self._prepare_pip(), *install.bounds_file()]
        if install.rewritten:
            again = ("--force-reinstall", "--no-deps", *install.rewritten)
            commands.append(self._pip("install", *again))
        if {*install.requirements} - {*install.rewritten}:
            wanted = (*install.requirements, *install.anchor)
            commands.append(self._pip("install", *install.options(), *wanted))
        return Work(tuple(commands), (install.operation(),))

    def conda_remove(self, records: Iterable[CondaPackage]) -> Work:
        """conda fails on a package that is gone, so each is removed only while it is on record."""
        work = Work()
        for record in records:
            command = replace(
                self._conda("remove", "--force", record.name),
                if_exists=f"{self.python.prefix}/conda-meta/"
                f"{record.name}-{record.version}-{record.build}.json",
            )
            removes = [record.name, record.version]
            work += Work((command,), ({"kind": "command", **asdict(command), "removes": removes},))
        return work

    def conda_install(
        self, specs: Sequence[str], channel: str, cuda: str | None, again: bool
    ) -> Work:
        options = ["--override-channels", "--channel", channel, "--strict-channel-priority"]
        if again:
            options.append("--force-reinstall")
        command = self._conda("install", *options, *specs, cuda=cuda)
        operation = {
            "kind": "conda-install",
            "words": command.words,
            "variables": command.variables,
        }
        return Work((command,), (operation,))

    def new_environment(self, version: str, install: PackageInstall) -> NewEnvironmentWork:
        """Uses the target's Python if it suits; else a tool that can download another."""
        uv, windows = self.python.tools.get("uv"), on_windows(self.snapshot)
        same = version == minor_of(self.python.version) and self.python.bits == 64
        same = same and self.python.implementation == "cpython" and not self.python.free_threaded
        conda = None if uv or same else self.conda_tool
        on_disk = "bin/python" if not windows else "python.exe" if conda else "Scripts/python.exe"
        python = f"{NEW_ENVIRONMENT}/{on_disk}"
        pip: tuple[str, ...] = (python, "-m", "pip", "install")
        words: tuple[str, ...]
        if uv:
            wanted = self.python.executable if same else version
            words = (uv, "venv", "--python", wanted, NEW_ENVIRONMENT)
            pip = (uv, "pip", "install", "--python", python)
        elif conda:
            where = ("--prefix", NEW_ENVIRONMENT, "--override-channels", "--channel", "conda-forge")
            words = (conda, "create", "--yes", *where, f"python={version}", "pip")
        else:
            other = ("py", f"-{version}") if windows else (f"python{version}",)
            base = (self.python.executable,) if same else other
            words = (*base, "-m", "venv", NEW_ENVIRONMENT)
        create = Command(words, unless_exists=python)
        fill = Command((*pip, *install.options(), *install.requirements))
        activate = Activate(NEW_ENVIRONMENT, bool(conda))
        actions: tuple[Action, ...] = (create, *install.bounds_file(), fill, activate)
        return NewEnvironmentWork(create, python, uv, Work(actions, (install.operation(),)))

    def _pip(self, action: str, *arguments: str) -> Command:
        if self.uv:
            return Command((self.uv, "pip", action, "--python", self.python.executable, *arguments))
        yes = ("--yes",) if action == "uninstall" else ()
        return Command((self.python.executable, "-m", "pip", action, *yes, *arguments))

    def _conda(self, action: str, *arguments: str, cuda: str | None = None) -> Command:
        words = (self.conda_tool or "conda", action, "--yes", "--prefix", self.python.prefix)
        return Command((*words, *arguments), {"CONDA_OVERRIDE_CUDA": cuda} if cuda else {})

    def _prepare_pip(self) -> list[Command]:
        """For someone who types the commands. The transaction borrows a pip, and installs none."""
        if self.uv:
            return []
        pip = installed(self.snapshot, "pip")
        if not self.python.has_pip:
            return [Command((self.python.executable, "-m", "ensurepip"))]
        is_old = pip is not None and () < numbers(pip.version) < _PIP_THAT_READS_ALL_WHEELS
        return [self._pip("install", "--upgrade", "pip")] if is_old else []
