"""The snapshot's section about modules that hide those of Python's standard library."""

from msgspec import Struct

from tfdoctor.core.snapshot.native import Run


class Hider(Struct, frozen=True):
    module: str
    file: str  # for a package, its folder
    folder: str
    entries: tuple[str, ...] = ()  # those of PYTHONPATH that lead to it
    run: Run | None = None  # its trial, whose steps are imports
    was_imported: bool = False  # in that trial
    in_working_folder: bool = False  # such a one is read, and never run
    lacks: str | None = None  # a name that the import needs and that its source does not give


class ForeignPackage(Struct, frozen=True):
    """A compiled package on PYTHONPATH that was built for another Python."""

    module: str
    folder: str
    built_for: str  # such as cpython-310-x86_64-linux-gnu
    entries: tuple[str, ...] = ()  # those of PYTHONPATH that lead to it
    hides: str | None = None  # the copy that would be imported without it
