"""Runs pip or uv twice: first to resolve and download, then to install without the network."""

import ast
import os
import re
import zipfile
from typing import Dict, Iterable, List, Sequence, Tuple

from .common import canonical, name_in, read_json, say
from .processes import Runner

_PIP_WITH_REPORTS, _PIP_THAT_ISOLATES_BUILDS = (22, 2), (23, 1)
# Settings that send a package elsewhere, or make pip do more or less than it was asked.
_PIP_SETTINGS_TO_IGNORE = """
    prefix target root user python dry-run report no-deps no-dependencies upgrade upgrade-strategy
    force-reinstall ignore-installed require-virtualenv require-venv requirement editable
    wheel-dir dest platform python-version implementation abi no-cache-dir quiet
""".split()  # noqa: SIM905


class Download:
    """`pins` are the packages that will be written, and `files` their paths in site-packages."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.pins: Dict[str, str] = {}
        self.files: List[str] = []
        self.is_exact = True
        self.arguments: List[str] = []

    def requirements(self) -> List[str]:
        return [f"{name}=={version}" for name, version in self.pins.items()]


class Installer:
    def __init__(self, python: str, runner: Runner, scratch: str, bounds: str) -> None:
        self._python, self._runner, self._scratch = python, runner, scratch
        self._bounds = bounds

    def download(self, download: Download, wanted: List[str], again: List[str], bare: bool) -> None:
        """`again` pins the packages that must be written even if they are installed."""
        raise NotImplementedError

    def install(self, download: Download) -> None:
        raise NotImplementedError

    def uninstall(self, names: Sequence[str]) -> None:
        raise NotImplementedError

    def unpack(self, download: Download) -> None:
        """Makes the download's folder one that Python can import from."""
        for name in os.listdir(download.folder):
            if name.endswith(".whl"):
                with zipfile.ZipFile(os.path.join(download.folder, name)) as archive:
                    archive.extractall(download.folder)


class Pip(Installer):
    def __init__(self, python: str, runner: Runner, scratch: str, bounds: str) -> None:
        super().__init__(python, runner, scratch, bounds)
        self._plain = {
            k: v for k, v in runner.variables.items() if not k.upper().startswith("PIP_")
        }
        self._plain.update(PIP_CONFIG_FILE=os.devnull, PIP_DISABLE_PIP_VERSION_CHECK="1")
        self._pip = self._find_pip()
        self._configured = dict(self._plain, **self._users_settings())
        self._version = self._ask_version()

    def download(self, download: Download, wanted: List[str], again: List[str], bare: bool) -> None:
        if self._version < _PIP_WITH_REPORTS:
            self._borrow_newer_pip()
        options = ["--constraint", self._bounds]
        if bare:
            options.append("--no-deps")
        build = ["wheel", "--wheel-dir", download.folder]
        if self._version < _PIP_THAT_ISOLATES_BUILDS:
            build.append("--use-pep517")  # else a build needs `wheel` in the environment
        if self._version < _PIP_WITH_REPORTS:  # on Python 3.6, no pip can say what it would do
            self._online(*build, *options, *wanted)
            download.is_exact, download.arguments = False, [*options, *wanted]
        else:
            report = os.path.join(self._scratch, "report.json")
            self._online("install", "--dry-run", "--report", report, *options, *wanted)
            chosen = [entry["metadata"] for entry in read_json(report)["install"]]
            download.pins = {canonical(each["name"]): each["version"] for each in chosen}
        download.pins = dict(_pins(again), **download.pins)
        if download.pins:
            self._online(*build, "--no-deps", *download.requirements())
        for wheel in os.listdir(download.folder):
            with zipfile.ZipFile(os.path.join(download.folder, wheel)) as archive:
                download.files += [re.sub(r"^[^/]+\.data/\w+/", "", n) for n in archive.namelist()]

    def install(self, download: Download) -> None:
        install = ["install", "--no-index", "--find-links", download.folder]
        if download.pins:
            self._offline(*install, "--force-reinstall", "--no-deps", *download.requirements())
        if download.arguments:
            self._offline(*install, *download.arguments)

    def uninstall(self, names: Sequence[str]) -> None:
        self._offline("uninstall", "--yes", *names)

    def _online(self, *arguments: str) -> None:
        self._runner.run([*self._pip, *arguments], self._configured)

    def _offline(self, *arguments: str) -> None:
        self._runner.run([*self._pip, *arguments], self._plain)

    def _find_pip(self) -> List[str]:
        """An environment without pip borrows Python's own copy, and stays without."""
        ask = "import importlib.util as u; print('has pip' if u.find_spec('pip') else '')"
        if "has pip" in self._runner.output([self._python, "-c", ask], self._plain):
            return [self._python, "-m", "pip"]
        root = os.path.join(self._scratch, "pip")
        self._runner.output([self._python, "-m", "ensurepip", "--root", root], self._plain)
        return [
            self._python,
            next(at for at, _, _ in os.walk(root) if at.endswith("-packages" + os.sep + "pip")),
        ]

    def _users_settings(self) -> Dict[str, str]:
        """The user's pip settings (indexes, proxies, certificates), as PIP_ variables."""
        theirs = dict(self._runner.variables, PIP_QUIET="0")
        theirs.pop("PIP_PYTHON", None)
        listed = self._runner.output([*self._pip, "config", "list"], theirs)
        settings = {}
        for section in ("global", "install", ":env:"):
            for name, value in re.findall(rf"^{section}\.([\w-]+)=(['\"].*['\"])", listed, re.M):
                settings[name] = ast.literal_eval(value)
        if "no-cache-dir" in settings:  # without a cache, pip would download everything twice
            settings["cache-dir"] = os.path.join(self._scratch, "cache")
        return {
            "PIP_" + name.upper().replace("-", "_"): value
            for name, value in settings.items()
            if name not in (*_PIP_SETTINGS_TO_IGNORE, "config-file")
        }

    def _ask_version(self) -> Tuple[int, ...]:
        found = re.search(r"pip (\d+)\.(\d+)", self._runner.output([*self._pip, "-V"], self._plain))
        return tuple(map(int, found.groups())) if found else ()

    def _borrow_newer_pip(self) -> None:
        folder = os.path.join(self._scratch, "newer-pip")
        if not os.path.exists(folder):
            say("This pip is old, so a newer one is downloaded for this fix. It is not installed.")
            is_3_6 = "(python 3.6)" in self._runner.output([*self._pip, "-V"], self._plain)
            wanted = "pip<22" if is_3_6 else "pip<24.1"  # the last for Python 3.6 and for 3.7
            self._online("download", "--only-binary", ":all:", "--dest", folder, wanted)
            self._pip = [self._python, os.path.join(folder, os.listdir(folder)[0], "pip")]
            self._version = self._ask_version()


class Uv(Installer):
    """uv has no download command. Installing into a scratch folder fills its cache."""

    def __init__(
        self, program: str, python: str, runner: Runner, scratch: str, bounds: str
    ) -> None:
        super().__init__(python, runner, scratch, bounds)
        self._program = program
        self._variables = dict(runner.variables, NO_COLOR="1")
        if self._variables.pop("UV_NO_CACHE", None):
            self._variables["UV_CACHE_DIR"] = os.path.join(scratch, "cache")
        self._indexes: List[str] = []
        ask = [program, "cache", "dir"]  # with `no-cache` in uv.toml, the answer differs each time
        has_cache = runner.output(ask, self._variables) == runner.output(ask, self._variables)
        self._from_cache = ["--offline"] if has_cache else []
        self._leave_out_other_destinations()

    def download(self, download: Download, wanted: List[str], again: List[str], bare: bool) -> None:
        options = ["--constraint", self._bounds, "--no-deps" if bare else "--deps"]
        output = self._dry_run(*options, *wanted)
        download.pins = dict(_pins(again), **_pins(re.findall(r"^ \+ (\S+==\S+)", output, re.M)))
        if download.pins:
            self._install("--target", download.folder, "--no-deps", *download.requirements())
        for folder, _, names in os.walk(download.folder):
            inside = os.path.relpath(folder, download.folder)
            download.files += [os.path.join(inside, name) for name in names]

    def install(self, download: Download) -> None:
        if download.pins:
            self._install(*self._from_cache, "--reinstall", "--no-deps", *download.requirements())

    def uninstall(self, names: Sequence[str]) -> None:
        self._runner.run([*self._command("uninstall"), "--no-config", *names], self._variables)

    def _command(self, action: str) -> List[str]:
        return [self._program, "pip", action, "--python", self._python]

    def _install(self, *arguments: str) -> None:
        self._runner.run([*self._command("install"), *self._indexes, *arguments], self._variables)

    def _dry_run(self, *arguments: str) -> str:
        words = [*self._command("install"), *self._indexes, "--dry-run", *arguments]
        return self._runner.output(words, self._variables, errors=True)

    def _leave_out_other_destinations(self) -> None:
        """No option overrides a `target` or `prefix` in uv.toml, so only its indexes are used."""
        empty, indexes = (
            os.path.join(self._scratch, name) for name in ("empty.txt", "indexes.txt")
        )
        open(empty, "w").close()
        freeze = [*self._command("freeze"), "--verbose"]
        if re.search(
            r"`--(target|prefix)` dir", self._runner.output(freeze, self._variables, True)
        ):
            emit = ["--emit-index-url", "--emit-find-links", "--output-file", indexes, empty]
            self._runner.output([*self._command("compile"), *emit], self._variables, errors=True)
            self._indexes = ["--no-config", "--requirement", indexes]


def _pins(requirements: Iterable[str]) -> Dict[str, str]:
    return {name_in(text): text.partition("==")[2] for text in requirements}
