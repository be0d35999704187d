"""What a project says that it needs, in the same form for every kind of file."""

import re
from dataclasses import dataclass, field, replace
from urllib.parse import unquote

from packaging.markers import UndefinedComparison, UndefinedEnvironmentName
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

from tfdoctor.core.versions import is_version, overlap
from tfdoctor.project.folder import Place

TENSORFLOWS = ("tensorflow", "tensorflow-cpu", "tensorflow-gpu")
PYTHONS = tuple(f"3.{minor}" for minor in range(6, 30))
_LONGEST_REQUIREMENT = 2000


@dataclass(frozen=True)
class Wanted:
    """One requirement. Its text is built from parsed parts, so it can hold no option or command."""

    name: str
    specifier: str = ""
    place: Place | None = None  # None if tfdoctor adds it
    extras: tuple[str, ...] = ()
    marker: str = ""
    url: str = ""
    from_conda: bool = False
    conda_build: str = ""

    def __str__(self) -> str:
        return self.name + (f"[{','.join(self.extras)}]" if self.extras else "") + self.specifier

    @property
    def pin(self) -> str | None:
        exact = [part.lstrip("=") for part in self.specifier.split(",") if part.startswith("==")]
        return next(filter(is_version, exact), None)

    @property
    def location(self) -> str | None:
        return str(self.place) if self.place else None

    def pythons(self) -> list[str]:
        """The minor versions that a requirement on Python allows in some patch."""
        return [minor for minor in PYTHONS if overlap(self.specifier, f"=={minor}.*")]

    def loosened(self) -> "Wanted":
        return replace(self, specifier="")

    def taken_from(self, url: str) -> "Wanted":
        """The file name of a wheel tells the package and its version."""
        wanted = replace(self, url=url.strip())
        file = unquote(re.split(r"[?#]", wanted.url)[0]).rpartition("/")[2]
        try:
            name, version, _, _ = parse_wheel_filename(file)
        except ValueError:
            return wanted
        return replace(wanted, name=self.name or name, specifier=f"=={version.public}")

    def applies(self, environment: dict[str, str]) -> bool:
        marker = Requirement(f"any; {self.marker}").marker if self.marker else None
        try:
            return marker is None or marker.evaluate(environment)
        except (UndefinedComparison, UndefinedEnvironmentName, KeyError, ValueError):
            return True


@dataclass(frozen=True)
class Image:
    """The base image of a Dockerfile."""

    name: str
    place: Place
    cuda: str | None = None
    cudnn: str | None = None  # its major version
    has_libraries: bool = True
    adds_cuda: bool = False  # whether a later instruction installs CUDA or cuDNN


@dataclass
class Manifest:
    file: str
    wanted: list[Wanted] = field(default_factory=list)
    constraints: list[Wanted] = field(default_factory=list)
    python: Wanted | None = None  # the versions that it allows
    installs_python: bool = False  # conda and Docker bring their own, and pip takes the user's
    python_hints: list[str] = field(default_factory=list)  # versions that it was used with
    indexes: list[tuple[Place, str]] = field(default_factory=list)
    faults: list[tuple[Place, str]] = field(default_factory=list)  # these stop an installer
    image: Image | None = None
    is_preinstalled: bool = False  # whether the image holds TensorFlow and its dependencies
    installs_itself: bool = False

    @property
    def tensorflow(self) -> Wanted | None:
        return next((each for each in self.wanted if each.name in TENSORFLOWS), None)

    def add(self, text: str, place: Place, is_constraint: bool = False) -> None:
        wanted = parse(text, place)
        if wanted is None:
            self.faults.append((place, f"`{text[:80]}` is not a valid requirement"))
        else:
            (self.constraints if is_constraint else self.wanted).append(wanted)

    def add_address(self, name: str, url: str, place: Place, marker: str = "") -> None:
        plain_name = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")
        self.wanted.append(Wanted(plain_name, place=place, marker=marker).taken_from(url))

    def add_tensorflow_extra(self, extras: dict[str, list[tuple[str, Place]]]) -> None:
        """Many packages leave the choice of a CPU or GPU build to an extra."""
        for name in sorted(extras, key=lambda name: "gpu" in name):
            parsed = filter(None, (parse(text, place) for text, place in extras[name]))
            if self.tensorflow is None:
                self.wanted += [each for each in parsed if each.name in TENSORFLOWS]

    def install_later(self, other: "Manifest") -> None:
        """A later command replaces a version only if it names one."""
        again = {each.name for each in other.wanted if each.specifier}
        self.wanted = [each for each in self.wanted if each.name not in again]
        self.include(other)

    def include(self, other: "Manifest") -> None:
        self.wanted += other.wanted
        self.constraints += other.constraints
        self.indexes += other.indexes
        self.faults += other.faults
        self.installs_itself |= other.installs_itself


def parse(text: str, place: Place | None) -> Wanted | None:
    try:
        parsed = Requirement(text.strip()) if len(text) < _LONGEST_REQUIREMENT else None
    except (InvalidRequirement, RecursionError):
        return None
    # `===` takes any text for a version.
    if parsed is None or not re.fullmatch(r"[\w.,*+!<>=~-]*", str(parsed.specifier), re.ASCII):
        return None
    wanted = Wanted(
        canonicalize_name(parsed.name),
        str(parsed.specifier),
        place,
        tuple(sorted(parsed.extras)),
        str(parsed.marker or ""),
    )
    return wanted.taken_from(parsed.url) if parsed.url else wanted


class LineFinder:
    """The parsers of TOML, JSON and INI give no lines, but they give values in the file's order."""

    def __init__(self, file: str, text: str) -> None:
        self._file, self._lines, self._at = file, text.split("\n"), 0

    def find(self, text: str, before: str = "") -> Place:
        """The next line that has `text` as whole words, after the pattern `before`."""
        pattern = re.compile(rf"{before}(?<![\w.-]){re.escape(text)}(?![\w-])")
        for step in range(len(self._lines)):
            number = (self._at + step) % len(self._lines)
            line = self._lines[number]
            if text in line and not line.lstrip().startswith("#") and pattern.search(line):
                self._at = number
                break
        return Place(self._file, self._at + 1)

    def key(self, name: str) -> Place:
        return self.find(name, r"""^\s*["']?""")

    def requirement(self, text: str) -> Place:
        """Quotes in a marker may be escaped in the file."""
        return self.find(text.partition(";")[0].strip())
