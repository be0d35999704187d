"""The rows of matrix.yaml, whose comments explain each field. Lists of words are kept as text."""

from msgspec import field

from tfdoctor.core.versions import numbers
from tfdoctor.knowledge.datafile import Entry


class Release(Entry, frozen=True):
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


class Toolkit(Entry, frozen=True):
    cuda: str
    driver: str
    windows_driver: str
    sonames: dict[str, str]
    source: str
    wheels: dict[str, str] = field(default_factory=dict)


class Generation(Entry, frozen=True):
    name: str
    capability: str
    cuda: str
    cudnn: str
    models: dict[str, str]
    source: str
    last_driver: str | None = None


class ForReleases(Entry, frozen=True):
    tensorflow: str
    source: str


class LibrarySet(ForReleases, frozen=True):
    names: str


class XlaRoot(ForReleases, frozen=True):
    root: str


class Limit(ForReleases, frozen=True):
    package: str
    needs: str
    cause: str
    because: str


class Pair(Limit, frozen=True):
    breaks: str
    when: str = ""


class HeldBack(Entry, frozen=True):
    when: str
    package: str
    at: str
    source: str


class ImportException(ForReleases, frozen=True):
    package: str
    needed: bool
    python: str = ">=3"
    module: str = ""
    versions: str = ""
    stands_in_for: str = ""


class Defect(ForReleases, frozen=True):
    text: str
    unreachable: str = ""
    link_into: str = ""


class PtxasRules(Entry, frozen=True):
    rejected: str
    oldest_tried: str
    source: str


class Tried(Entry, frozen=True):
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


class CondaForge(Entry, frozen=True):
    plain: str
    cpu: str
    cuda: dict[str, str]
    names: dict[str, str]
