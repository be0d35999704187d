"""The snapshot's sections about Keras and the packages that are used beside TensorFlow."""

from typing import Literal

from msgspec import Struct

from tfdoctor.core.snapshot.native import Run
from tfdoctor.core.wording import LONGEST_QUOTE


class MissingImport(Struct, frozen=True):
    file: str  # which imports it
    module: str
    name: str | None = None  # if the module exists, but lacks this


class Guard(Struct, frozen=True):
    """The versions of TensorFlow that a package tests for when it is imported."""

    at_least: str | None = None
    below: str | None = None
    one_of: tuple[str, ...] = ()


class GeneratedCode(Struct, frozen=True):
    file: str
    style: Literal["descriptors", "builder", "versioned"]
    version: str | None = None  # of the protoc that wrote it


class MissingSymbol(Struct, frozen=True):
    file: str
    symbol: str


class Inspection(Struct, frozen=True):
    """What one package's files show."""

    trial: str | None = None  # that would show its failure
    missing_import: MissingImport | None = None
    numpy_names: dict[str, str] = {}  # that some NumPy lacks, each with a file that uses it
    guard: Guard | None = None
    generated: GeneratedCode | None = None
    missing_symbol: MissingSymbol | None = None


class Companions(Struct, frozen=True):
    run: Run = Run()
    packages: dict[str, Inspection] = {}


class JobTrial(Struct, frozen=True):
    run: Run = Run()
    applies: bool = True
    frames: tuple[str, ...] = ()  # the packages in the traceback, innermost first
    involved: tuple[str, ...] = ()  # these and the packages whose objects they used
    missing_module: str | None = None

    @property
    def error(self) -> str:
        """One line. AutoGraph wraps the real error, and puts it last."""
        lines = [line.strip() for line in self.run.ending.splitlines() if line.strip()] or [""]
        return lines[-1 if lines[0].endswith(":") else 0][:LONGEST_QUOTE]

    @property
    def passed(self) -> bool:
        return self.run.state == "ok"

    @property
    def failed(self) -> bool:
        """A lack of time, memory or disk says nothing about packages."""
        run = self.run
        if run.state == "crashed":
            return run.ended_by != "SIGKILL"
        no_room = ("MemoryError", "No space left", "quota exceeded", "File too large")
        return run.state == "failed" and not any(words in run.ending for words in no_room)
