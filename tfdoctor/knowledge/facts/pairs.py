"""The matrix's known pairs that apply to an environment."""

from tfdoctor.core.snapshot import Snapshot
from tfdoctor.core.versions import satisfies
from tfdoctor.knowledge.facts import view
from tfdoctor.knowledge.facts.build import installed_build
from tfdoctor.knowledge.facts.packages import (
    installed,
    intersect_specifiers,
    parse_requirement,
    requirements,
)
from tfdoctor.knowledge.matrix import load_matrix
from tfdoctor.knowledge.matrix.rows import Pair
from tfdoctor.knowledge.matrix.table import rows_for


@view
def pairs_for(snapshot: Snapshot) -> list[Pair]:
    build = installed_build(snapshot)
    rows = rows_for(build.version, load_matrix().pairs) if build else []
    return [row for row in rows if all(_holds(snapshot, each) for each in row.when.split())]


def _holds(snapshot: Snapshot, when: str) -> bool:
    condition = parse_requirement(when)
    if condition is None:
        return False
    subject = snapshot.python if condition.name == "python" else installed(snapshot, condition.name)
    build = installed_build(snapshot)
    own = requirements(snapshot, build.distribution) if build and build.distribution else {}
    # A version that TensorFlow itself refuses is the fault, and will not stay.
    wanted = intersect_specifiers(str(condition.specifier), own.get(condition.name, ""))
    return subject is not None and satisfies(subject.version, wanted)
