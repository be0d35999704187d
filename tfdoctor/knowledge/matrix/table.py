"""The whole matrix, and the look-ups on it."""

from collections.abc import Iterable
from typing import TypeVar

from tfdoctor.core.versions import minor_of, numbers, satisfies
from tfdoctor.knowledge.datafile import Entry
from tfdoctor.knowledge.matrix.rows import (
    CondaForge,
    Defect,
    ForReleases,
    Generation,
    HeldBack,
    ImportException,
    LibrarySet,
    Limit,
    Pair,
    PtxasRules,
    Release,
    Toolkit,
    Tried,
    XlaRoot,
)

Row = TypeVar("Row", bound=ForReleases)


def rows_for(version: str, rows: Iterable[Row]) -> list[Row]:
    return [row for row in rows if satisfies(version, row.tensorflow)]


class Matrix(Entry, frozen=True):
    sources: dict[str, str]
    releases: tuple[Release, ...]
    older_pythons: dict[str, str]
    platforms: dict[str, str]
    traits: dict[str, str]
    libraries: tuple[LibrarySet, ...]
    cudnn_parts: dict[str, str]
    xla_roots: tuple[XlaRoot, ...]
    ptxas: PtxasRules
    toolkits: tuple[Toolkit, ...]
    gpus: tuple[Generation, ...]
    limits: tuple[Limit, ...]
    numpy2_since: dict[str, str]
    numpy_removed: dict[str, str]
    pairs: tuple[Pair, ...]
    held_back: tuple[HeldBack, ...]
    harmless_limits: str
    strict_companions: str
    providers: dict[str, str]
    import_needs: dict[str, str]
    import_exceptions: tuple[ImportException, ...]
    defects: tuple[Defect, ...]
    same_minor: str
    companions: dict[str, dict[str, str]]
    metal: dict[str, str]
    need_keras_2: dict[str, str]
    conda_forge: CondaForge
    tried: dict[str, Tried]

    def release(self, version: str | None) -> Release | None:
        minor = minor_of(version)
        return next((row for row in self.releases if row.minor == minor), None)

    def has(self, version: str | None, trait: str) -> bool:
        return satisfies(version or "", self.traits[trait])

    def pythons(self, version: str) -> list[str]:
        release, older = self.release(version), self.older_pythons.get(version)
        return ([older] if older else []) + (release.pythons if release else [])

    def toolkit(self, cuda: str | None) -> Toolkit | None:
        wanted = (*numbers(cuda), 0)
        rows = [row for row in self.toolkits if wanted[:1] <= numbers(row.cuda) <= wanted]
        return rows[-1] if rows else None

    def generation(self, capability: str | None) -> Generation | None:
        rows = [row for row in self.gpus if numbers(row.capability) <= numbers(capability)]
        return rows[-1] if rows else None

    def required_libraries(self, version: str) -> list[str]:
        return [name for row in rows_for(version, self.libraries) for name in row.names.split()]

    def import_exception(self, version: str, package: str, python: str) -> ImportException | None:
        rows = [
            row
            for row in rows_for(version, self.import_exceptions)
            if row.package == package and satisfies(python, row.python)
        ]
        return rows[-1] if rows else None

    def tried_versions(self, version: str, python: str | None) -> dict[str, str]:
        tried = self.tried.get(minor_of(version))
        versions = dict(tried.versions(python)) if tried else {}
        for row in self.held_back:
            user, sign, bound = row.when.partition("<")
            if row.package in versions and satisfies(versions.get(user, ""), sign + bound):
                versions[row.package] = min(versions[row.package], row.at, key=numbers)
        return versions
