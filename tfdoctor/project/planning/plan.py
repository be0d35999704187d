"""The plan for a new environment, as data."""

import hashlib
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from tfdoctor.project.resolver import Dates

# The last file that a build writes. It holds the plan's fingerprint.
FINISHED = "tfdoctor-plan"


class Change(NamedTuple):
    """Where the plan departs from the project's files."""

    verb: str
    what: str
    why: str
    location: str | None = None


class LatePackage(NamedTuple):
    """Installed after the rest: an old setup.py may import NumPy, and a guess may be wrong."""

    requirement: str
    is_needed: bool  # if not, a failed build is only a warning


@dataclass(frozen=True)
class Cuda:
    """What lets TensorFlow find its libraries. Each path starts in the environment's folder."""

    conda_packages: tuple[str, ...] = ()
    library_folders: tuple[str, ...] = ()
    xla_folder: str | None = None
    links: tuple[tuple[str, str], ...] = ()  # each target, and its link


@dataclass(frozen=True)
class Tools:
    uv: str
    interpreter: str | None  # a Python of the right version, if the machine has one
    conda: str | None
    pip_for_index: str | None  # the Python whose pip names the index to use


@dataclass(frozen=True)
class EnvironmentPlan:
    kind: ClassVar[str] = "environment"
    folder: str
    project: str | None
    source: str  # the file that the requirements came from
    python: str
    distribution: str
    version: str
    because: str
    versions: dict[str, str]
    dates: Dates
    first_packages: tuple[str, ...]
    late_packages: tuple[LatePackage, ...]
    code_folders: tuple[str, ...]  # for `import` to find, in place of an install of the project
    cuda: Cuda
    tools: Tools
    kept: tuple[str, ...]
    changes: tuple[Change, ...]
    warnings: tuple[str, ...]

    @property
    def pins(self) -> list[str]:
        return [f"{name}=={version}" for name, version in sorted(self.versions.items())]

    @property
    def uses_conda(self) -> bool:
        needs_it = self.cuda.conda_packages or not self.tools.interpreter
        return bool(self.tools.conda and needs_it)

    @property
    def fingerprint(self) -> str:
        parts = [self.python, *self.pins, *self.code_folders, *self.cuda.conda_packages]
        return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:16]
