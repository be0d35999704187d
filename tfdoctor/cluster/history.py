"""What has changed on each node since a saved audit."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from tfdoctor.cluster.node import Node
from tfdoctor.cluster.nodesets import fold
from tfdoctor.core.model import SEVERITIES, Severity
from tfdoctor.diagnosis.traits import Change, changes

# A node that gives no answer may only be busy, so it counts as neither broken nor mended.
Kind = Literal["broken", "silent", "mended", "back", "drifted", "new", "gone"]


class Standing(NamedTuple):
    """As much of a node as a comparison needs."""

    state: str
    is_known: bool
    faults: Mapping[str, Severity]
    traits: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, node: Node) -> "Standing":
        is_known = node.state in ("healthy", "warning", "error")
        faults = {fault.id: fault.severity for fault in node.faults}
        return cls(node.state, is_known, faults, node.traits)


@dataclass(frozen=True)
class Development:
    """Nodes that have changed in the same way."""

    kind: Kind
    nodeset: str
    count: int
    changes: tuple[Change, ...]


def developments(earlier: Mapping[str, Standing], nodes: Iterable[Node]) -> tuple[Development, ...]:
    now = {node.name: Standing.of(node) for node in nodes}
    alike: dict[tuple[Kind, tuple[Change, ...]], list[str]] = defaultdict(list)
    for name in {**now, **earlier}:
        for development in _of_one(earlier.get(name), now.get(name)):
            alike[development].append(name)
    found = [Development(kind, fold(at), len(at), what) for (kind, what), at in alike.items()]
    return tuple(sorted(found, key=lambda each: (get_args(Kind).index(each.kind), -each.count)))


def _of_one(
    before: Standing | None, after: Standing | None
) -> Iterator[tuple[Kind, tuple[Change, ...]]]:
    state = changes(*({"State": each.state} if each else {} for each in (before, after)))
    if before is None or after is None:
        yield "gone" if before else "new", state
    elif before.is_known != after.is_known:
        yield "back" if after.is_known else "silent", state
    elif after.is_known:
        faults = changes(before.faults, after.faults)
        worse = tuple(each for each in faults if _rank(each.after) < _rank(each.before))
        if worse:
            yield "broken", worse
        if better := tuple(each for each in faults if each not in worse):
            yield "mended", better
        if drift := changes(dict(before.traits), dict(after.traits)):
            yield "drifted", drift


def _rank(severity: str | None) -> int:
    order: list[str | None] = [*SEVERITIES, None]
    return order.index(severity)
