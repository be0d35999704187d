"""Which of its requirements a build cannot be imported without."""

from msgspec import Struct

from tfdoctor.core.snapshot import Snapshot
from tfdoctor.core.versions import minor_of
from tfdoctor.knowledge.facts.build import Build
from tfdoctor.knowledge.matrix import load_matrix


class Need(Struct, frozen=True):
    module: str
    versions: str = ""
    stands_in_for: str = ""


def import_need(snapshot: Snapshot, build: Build, name: str) -> Need | None:
    matrix = load_matrix()
    python = minor_of(snapshot.python.version) if snapshot.python else "3"
    row = matrix.import_exception(build.version, name, python)
    if row is None:
        return Need(matrix.import_needs[name]) if name in matrix.import_needs else None
    if not row.needed or (snapshot.modules or {}).get(row.stands_in_for):
        return None
    return Need(row.module or name, row.versions, row.stands_in_for)
