"""The rows of matrix.yaml, whose comments explain each field. Lists of words are kept as text."""

from dataclasses import dataclass, field

from tfdoctor.versions import numbers


@dataclass(frozen=True)
class Release:
    minor: str
    patches: str
    python: str
    cuda: str
    cudnn: str
    glibc: str
    targets: str
    source: str
    tensorrt: str | None = None

    @property
    def versions(self) -> list[str]:
        return self.patches.split()

    @property
    def pythons(self) -> list[str]:
        oldest, _, newest = self.python.partition("-")
        return [f"3.{minor}" for minor in range(numbers(oldest)[1], numbers(newest)[1] + 1)]


@dataclass(frozen=True)
class Toolkit:
    cuda: str
    driver: str
    windows_driver: str
    sonames: dict[str, str]
    source: str
    wheels: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Generation:
    name: str
    capability: str
    cuda: str
    cudnn: str
    models: dict[str, str]
    source: str
    last_driver: str | None = None


@dataclass(frozen=True)
class ForReleases:
    tensorflow: str
    source: str


@dataclass(frozen=True)
class LibrarySet(ForReleases):
    names: str


@dataclass(frozen=True)
class XlaRoot(ForReleases):
    root: str


@dataclass(frozen=True)
class Limit(ForReleases):
    package: str
    needs: str
    cause: str
    because: str


@dataclass(frozen=True)
class ImportException(ForReleases):
    package: str
    needed: bool
    python: str = ">=3"
    module: str = ""
    versions: str = ""
    stands_in_for: str = ""


@dataclass(frozen=True)
class Defect(ForReleases):
    text: str
    unreachable: str = ""
    link_into: str = ""


@dataclass(frozen=True)
class PtxasRules:
    rejected: str
    oldest_tried: str
    source: str


@dataclass(frozen=True)
class Tried:
    imported: str
    pythons: dict[str, str]

    def versions(self, python: str | None) -> dict[str, str]:
        """The version of each dependency on this Python. None stands for the newest Python."""
        versions: dict[str, str] = {}
        for name, pins in self.pythons.items():
            versions |= {pin.partition("==")[0]: pin.partition("==")[2] for pin in pins.split()}
            if numbers(python or name) >= numbers(name):
                break
        return versions


@dataclass(frozen=True)
class CondaForge:
    plain: str
    cpu: str
    cuda: dict[str, str]
    names: dict[str, str]
