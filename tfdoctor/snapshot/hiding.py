"""The snapshot's section about modules that hide those of Python's standard library."""

from dataclasses import dataclass

from tfdoctor.snapshot.native import Run


@dataclass(frozen=True)
class Hider:
    module: str
    file: str  # for a package, its folder
    folder: str
    entries: tuple[str, ...] = ()  # those of PYTHONPATH that lead to it
    run: Run | None = None  # its trial, whose steps are imports
    was_imported: bool = False  # in that trial
    in_working_folder: bool = False  # such a one is read, and never run
    lacks: str | None = None  # a name that the import needs and that its source does not give
