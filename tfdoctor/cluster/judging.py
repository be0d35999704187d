"""Turns a node's answer into its report and plan. The snapshot is then let go."""

import os
import re
from dataclasses import asdict, dataclass, field, replace
from typing import TypeVar, cast

from tfdoctor.cluster.answers import Answer, NodeStatus
from tfdoctor.cluster.node import Node
from tfdoctor.diagnose import diagnose
from tfdoctor.diff.traits import stack_traits, verdict_traits
from tfdoctor.errors import InputError
from tfdoctor.facts.completeness import shortfall
from tfdoctor.facts.machine import usable_cpus
from tfdoctor.fix.planner import make_plan
from tfdoctor.model import Finding, Report, Scope, by_severity
from tfdoctor.policy import Policy
from tfdoctor.policy.applying import for_site
from tfdoctor.selection import Selection
from tfdoctor.snapshot import Snapshot
from tfdoctor.snapshot.reading import parse_snapshot

T = TypeVar("T")


@dataclass(frozen=True)
class Judge:
    selection: Selection = field(default_factory=Selection)
    policy: Policy | None = None
    scope: Scope | None = None
    expect_gpu: bool = False
    _seen: dict[object, object] = field(default_factory=dict)

    def judge(self, answer: Answer) -> Node:
        """Whatever one node has sent, the others' results stand."""
        node = Node(answer.node, answer.status, answer.reason)
        if answer.snapshot is None:
            return node
        try:
            snapshot = parse_snapshot(answer.snapshot, "its answer")
            return self._judged(node, replace(snapshot, expect_gpu=self.expect_gpu), answer)
        except InputError as error:
            return replace(node, status="failed", reason=str(error))
        except Exception as error:
            if os.environ.get("TFDOCTOR_TRACEBACK"):
                raise
            reason = f"tfdoctor could not judge its snapshot: {type(error).__name__}: {error}"
            return replace(node, status="failed", reason=reason)

    def _judged(self, node: Node, snapshot: Snapshot, answer: Answer) -> Node:
        missing = shortfall(snapshot, "host" if self.scope == "host" else "plan")
        if missing and missing.kind != "incomplete":
            status: NodeStatus = "timeout" if missing.kind == "deadline" else "failed"
            node = replace(node, status=status, reason=missing.reason)
        report = diagnose(snapshot, self.selection)
        # TensorFlow's verdict would read as the host's.
        traits = ({} if self.scope == "host" else verdict_traits(report)) | stack_traits(report)
        if answer.benchmark:
            node, report = self._with_benchmark(node, report, answer.benchmark)
        report = for_site(report, snapshot, self.selection, self.policy, self.scope)
        report = replace(
            report,
            checks=self._shared(report.checks),
            facts=self._shared(report.facts),
            next_step="",
        )
        node = replace(node, report=report, cpus=usable_cpus(snapshot))
        names = {node.name, (snapshot.host and snapshot.host.name) or node.name}
        return replace(
            node,
            traits=self._shared(_without_names(traits, names)),
            # Half a diagnosis makes a wrong plan.
            plan=make_plan(snapshot, node.faults) if node.faults and not missing else None,
        )

    def _with_benchmark(self, node: Node, report: Report, line: str) -> tuple[Node, Report]:
        from tfdoctor.bench import judge_benchmark, parse_output
        from tfdoctor.bench.figures import TRAINING

        outcome = parse_output(line)
        if outcome is None:
            return replace(node, status="failed", reason="its benchmark result is damaged"), report
        added: list[Finding] = []
        # After an error, the benchmark would only report the consequences.
        if not any(finding.reaches("error") for finding in report.findings):
            known = {finding.id for finding in report.findings}
            found = judge_benchmark(outcome, expect_gpu=self.expect_gpu)
            added = [f for f in found if f.id not in known and self.selection.wants(f.id)]
        paces = [(each.device, TRAINING.spell(each.steps_per_second)) for each in outcome.results]
        return replace(node, speeds=outcome.results), replace(
            report,
            findings=by_severity((*report.findings, *added)),
            facts=(*report.facts, *paces),
            extra={**report.extra, "benchmark": [asdict(each) for each in outcome.results]},
        )

    def _shared(self, value: T) -> T:
        """Most nodes are alike, and one copy serves them all."""
        return cast(T, self._seen.setdefault(value, value))


def _without_names(traits: dict[str, str], names: set[str]) -> tuple[tuple[str, str], ...]:
    """A path such as /scratch/gpu017/env must not set each node apart."""
    spellings = {spelling for name in names for spelling in (name, name.partition(".")[0])}

    def blanked(folder: re.Match[str]) -> str:
        return "NODE" if folder[0] in spellings else folder[0]

    return tuple((label, re.sub(r"(?<=/)[^/]+(?=/)", blanked, v)) for label, v in traits.items())
