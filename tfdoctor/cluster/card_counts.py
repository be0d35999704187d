"""Compares each node's number of GPUs with that of nodes built like it, and with its own past."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from tfdoctor.cluster.node import Census, Hardware, Node
from tfdoctor.core.model import CheckResult
from tfdoctor.core.remedies import Advice
from tfdoctor.core.snapshot import Snapshot
from tfdoctor.core.wording import counted, listed
from tfdoctor.diagnosis.options import ReportOptions
from tfdoctor.diagnosis.report import Addition
from tfdoctor.knowledge.causes import catalogue, finding
from tfdoctor.knowledge.facts.cards import listed_by_cuda, opened_by_nvml
from tfdoctor.knowledge.facts.gpus import card_count, is_passed_through, known_gpus

FEWER_THAN_PEERS = "fewer-gpus-than-peers"
_FEWER_THAN_BEFORE = "fewer-gpus-than-before"
_FEWEST_OF_A_MODEL = 3  # so many nodes with half the GPUs were bought like that


def hardware_of(snapshot: Snapshot) -> Hardware | None:
    models = frozenset(gpu.name for gpu in known_gpus(snapshot) if gpu.name)
    cards = snapshot.kernel.cards if snapshot.kernel else None
    count = _count(snapshot)
    if not models or cards is None or count is None:
        return None
    cpu = snapshot.host.cpu if snapshot.host else None
    return Hardware(models, cpu, count, tuple(card.address for card in cards))


def census_of(snapshot: Snapshot) -> Census:
    has_log = snapshot.kernel is not None and snapshot.kernel.messages is not None
    return Census(_count(snapshot), opened_by_nvml(snapshot), listed_by_cuda(snapshot), has_log)


def _count(snapshot: Snapshot) -> int | None:
    """The bus shows every card, even to a job that was given only some."""
    cards = snapshot.kernel.cards if snapshot.kernel else None
    return None if cards is None else card_count(snapshot) + sum(map(is_passed_through, cards))


def count_falls(
    nodes: list[Node], earlier: Mapping[str, Census], options: ReportOptions
) -> dict[str, Addition]:
    """For the nodes that have lost cards since an earlier audit."""
    if not options.selection.wants(_FEWER_THAN_BEFORE):
        return {}
    found = {}
    for node in nodes:
        before = earlier.get(node.name, Census())
        if node.census.is_below(before):
            summary = (
                f"This node has {counted(node.census.gpus or 0, 'GPU')}, and had {before.gpus}"
            )
            advice = Advice(catalogue()[_FEWER_THAN_BEFORE].fix, "admin")
            fall = finding(_FEWER_THAN_BEFORE, summary, remedies=[advice])
            found[node.name] = Addition((fall,), (CheckResult(_FEWER_THAN_BEFORE, "failed"),))
    return found


def count_comparisons(nodes: list[Node], options: ReportOptions) -> dict[str, Addition]:
    """For the nodes that have too few."""
    if not options.selection.wants(FEWER_THAN_PEERS):
        return {}
    peers: dict[object, dict[str, Hardware]] = defaultdict(dict)
    for node in nodes:
        if node.hardware:
            peers[node.hardware.models, node.hardware.cpu][node.name] = node.hardware
    found = {}
    for members in peers.values():
        counts = Counter(each.gpus for each in members.values())
        layouts = Counter((each.gpus, each.addresses) for each in members.values())
        commonest = dict(layout for layout, _ in reversed(layouts.most_common()))
        for name, own in members.items():
            if usual := _usual_count(own.gpus, counts):
                found[name] = _too_few(own, usual, counts[usual], commonest[usual])
    return found


def _usual_count(own: int, counts: Counter[int]) -> int | None:
    """The next larger number that more nodes have."""
    usual = min((n for n in counts if n > own and counts[n] > counts[own]), default=None)
    is_smaller_model = usual and usual % own == 0 and counts[own] >= _FEWEST_OF_A_MODEL
    return None if is_smaller_model else usual


def _too_few(own: Hardware, usual: int, peers: int, addresses: tuple[str, ...]) -> Addition:
    evidence = [
        f"peers: {peers} nodes with the same CPU have {usual} x {listed(sorted(own.models))}"
    ]
    card = "a card"
    if {*own.addresses} < {*addresses}:
        gaps = [address for address in addresses if address not in own.addresses]
        evidence.append(f"missing: they also have a card at {listed(gaps)}")
        card = f"a card at {listed(gaps)}"
    text = f"power the node off and on; if {card} stays away, reseat it or report it to its vendor"
    summary = f"This node has {counted(own.gpus, 'GPU')}, and its peers have {usual}"
    found = finding(FEWER_THAN_PEERS, summary, evidence, [Advice(text, "admin")])
    return Addition(findings=(found,), checks=(CheckResult(FEWER_THAN_PEERS, "failed"),))
