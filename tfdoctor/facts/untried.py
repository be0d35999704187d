"""Packages that TensorFlow imports, in a newer version than any that was tried with it."""

from dataclasses import dataclass

from tfdoctor.facts import view
from tfdoctor.facts.build import Build, installed_build
from tfdoctor.facts.conda import conda_name
from tfdoctor.facts.packages import installed, python_minor
from tfdoctor.matrix import load_matrix
from tfdoctor.snapshot import Snapshot
from tfdoctor.versions import minor_of, satisfies

# These say that a file or the machine is at fault, and not a package that has changed.
_NOT_FROM_A_CHANGE = (
    "SyntaxError",
    "IndentationError",
    "OSError",
    "PermissionError",
    "MemoryError",
)


@dataclass(frozen=True)
class Untried:
    name: str
    version: str
    newest_tried: str
    tried_here: str  # on this Python

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


@view
def untried_packages(snapshot: Snapshot) -> list[Untried]:
    build = installed_build(snapshot)
    tried = load_matrix().tried.get(minor_of(build.version)) if build else None
    if build is None or tried is None:
        return []
    newest = tried.versions(None)
    here = tried.versions(python_minor(snapshot))
    packages = filter(None, (installed(snapshot, name) for name in tried.imported.split()))
    return [
        Untried(package.name, package.version, top, here.get(package.name, top))
        for package in packages
        if (top := newest.get(package.name) or here.get(package.name))
        and package.version != top
        and satisfies(package.version, f">{top}")
        and not satisfies(package.version, f"<={here.get(package.name, top)}")
        and not _is_held_by_conda(build, package.name)
    ]


def traced_suspect(snapshot: Snapshot) -> list[Untried]:
    """The one that is nearest to where the import failed, if any has a part in that."""
    live, untried = snapshot.live, {each.name: each for each in untried_packages(snapshot)}
    if live is None or not _failed_as_after_a_change(snapshot):
        return []
    return [untried[name] for name in live.involved if name in untried][:1]


def loaded_suspects(snapshot: Snapshot) -> list[Untried]:
    """A package that the failed import had not reached yet is innocent."""
    live = snapshot.live
    if live is None or not _failed_as_after_a_change(snapshot):
        return []
    return [u for u in untried_packages(snapshot) if live.loaded is None or u.name in live.loaded]


def _failed_as_after_a_change(snapshot: Snapshot) -> bool:
    live = snapshot.live
    if live is None or live.imported:
        return False
    if live.run.state == "crashed":
        return live.run.ended_by in ("SIGSEGV", "SIGABRT")
    return live.run.state == "failed" and not (live.run.error or "").startswith(_NOT_FROM_A_CHANGE)


def _is_held_by_conda(build: Build, name: str) -> bool:
    """conda-forge compiles TensorFlow against its own versions of these."""
    depends = build.conda.depends if build.conda else ()
    is_native = name in ("protobuf", "grpcio")
    return is_native and any(each.split()[0] == conda_name(name) for each in depends if each)
