"""Compares each node with the nodes that have the same model of device."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from statistics import median

from tfdoctor.cluster.card_counts import count_comparisons, count_falls
from tfdoctor.cluster.node import Census, Node
from tfdoctor.core.model import CheckResult
from tfdoctor.core.snapshot import Snapshot
from tfdoctor.diagnosis.options import ReportOptions
from tfdoctor.diagnosis.report import Addition, build_report
from tfdoctor.fix.planner import make_plan
from tfdoctor.knowledge.causes import finding
from tfdoctor.training.bench.figures import TRAINING
from tfdoctor.training.bench.results import DeviceResult

_ID = "slower-than-peers"
_FEWEST_PEERS = 3  # of two, either could be the odd one
_SLOW_SHARE = 0.75
Medians = dict[object, tuple[float, int]]


def compared_with_peers(
    nodes: list[Node], options: ReportOptions, earlier: Mapping[str, Census]
) -> list[Node]:
    # One loss gives one finding, and the peers can also tell which card is gone.
    counts = count_falls(nodes, earlier, options) | count_comparisons(nodes, options)
    comparisons = (counts, _speed_comparisons(nodes, options))
    return [_with(node, [c[node.name] for c in comparisons if node.name in c]) for node in nodes]


def _speed_comparisons(nodes: list[Node], options: ReportOptions) -> dict[str, Addition]:
    if not options.selection.wants(_ID) or options.scope == "host":
        return {}
    rates: dict[object, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for node in nodes:
        for result in node.speeds:
            if result.device_name and result.steps_per_second > 0:
                rates[_kind(node, result)][node.name].append(result.steps_per_second)
    medians = {
        kind: (median(map(median, by_node.values())), len(by_node))
        for kind, by_node in rates.items()
        if len(by_node) >= _FEWEST_PEERS
    }
    return {node.name: _comparison(node, medians) for node in nodes if node.speeds}


def _kind(node: Node, result: DeviceResult) -> object:
    cpus = node.cpus if result.device.startswith("CPU") else None
    return result.device_name, result.workload, result.batch_size, cpus


def _comparison(node: Node, medians: Medians) -> Addition:
    compared = [(r, *medians[_kind(node, r)]) for r in node.speeds if _kind(node, r) in medians]
    if not compared:
        reason = f"fewer than {_FEWEST_PEERS} nodes have a result for the same device"
        return Addition(checks=(CheckResult(_ID, "skipped", reason),))
    slow = [
        (result, usual, count)
        for result, usual, count in compared
        if result.steps_per_second < usual * _SLOW_SHARE
        and (result.steps_per_second_high or 0) < usual  # else it may be noise
    ]
    if not slow:
        return Addition(checks=(CheckResult(_ID, "passed"),))
    worst, usual, _ = min(slow, key=lambda each: each[0].steps_per_second / each[1])
    found = finding(
        _ID,
        f"{worst.device} trains at {worst.steps_per_second / usual:.0%} of the median for "
        f"{worst.device_name}",
        [
            f"speed: {TRAINING.spell(result.steps_per_second)} on {result.device}, against a "
            f"median of {TRAINING.spell(usual)} on {count} nodes"
            for result, usual, count in slow
        ],
    )
    return Addition(findings=(found,), checks=(CheckResult(_ID, "failed"),))


def _with(node: Node, comparisons: list[Addition]) -> Node:
    if node.report_parts is None or not comparisons:
        return node
    report = build_report(*node.report_parts, *comparisons)
    added = {found.id for each in comparisons for found in each.findings}
    # The cure is advice, which needs nothing from the snapshot.
    more, plan = make_plan(Snapshot(), (f for f in report.findings if f.id in added)), node.plan
    if more.steps:
        plan = plan or replace(more, steps=())
        plan = replace(plan, reasons=plan.reasons | more.reasons, steps=plan.steps + more.steps)
    return replace(node, report=report, plan=plan)
