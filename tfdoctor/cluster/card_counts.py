"""Compares each node's number of GPUs with that of the nodes that are built like it."""

from collections import Counter, defaultdict

from tfdoctor.cluster.node import Hardware, Node
from tfdoctor.core.model import CheckResult
from tfdoctor.core.remedies import Advice
from tfdoctor.core.snapshot import Snapshot
from tfdoctor.core.wording import counted, listed
from tfdoctor.diagnosis.options import ReportOptions
from tfdoctor.diagnosis.report import Addition
from tfdoctor.knowledge.causes import finding
from tfdoctor.knowledge.facts.gpus import card_count, is_passed_through, known_gpus

_ID = "fewer-gpus-than-peers"
_FEWEST_OF_A_MODEL = 3  # so many nodes with half the GPUs were bought like that


def hardware_of(snapshot: Snapshot) -> Hardware | None:
    """The bus shows every card, even to a job that was given only some."""
    models = frozenset(gpu.name for gpu in known_gpus(snapshot) if gpu.name)
    cards = snapshot.kernel.cards if snapshot.kernel else None
    if not models or cards is None:
        return None
    count = card_count(snapshot) + sum(map(is_passed_through, cards))
    cpu = snapshot.host.cpu if snapshot.host else None
    return Hardware(models, cpu, count, tuple(card.address for card in cards))


def count_comparisons(nodes: list[Node], options: ReportOptions) -> dict[str, Addition]:
    """For the nodes that have too few."""
    if not options.selection.wants(_ID):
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
    if {*own.addresses} < {*addresses}:
        gaps = [address for address in addresses if address not in own.addresses]
        evidence.append(f"missing: they also have a card at {listed(gaps)}")
    text = "power the node off and on; if a card stays away, reseat it or report it to its vendor"
    summary = f"This node has {counted(own.gpus, 'GPU')}, and its peers have {usual}"
    found = finding(_ID, summary, evidence, [Advice(text, "admin")])
    return Addition(findings=(found,), checks=(CheckResult(_ID, "failed"),))
