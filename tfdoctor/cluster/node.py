"""One node, as the audit has judged it."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from tfdoctor.cluster.answers import NodeStatus
from tfdoctor.fix.plan import Plan
from tfdoctor.model import Finding, Report, Severity

if TYPE_CHECKING:
    from tfdoctor.bench.results import DeviceResult

State = Literal["error", "warning", "unknown", "unreachable", "timeout", "failed", "healthy"]


@dataclass(frozen=True)
class Node:
    name: str
    status: NodeStatus
    reason: str | None = None
    report: Report | None = None
    plan: Plan | None = None
    traits: tuple[tuple[str, str], ...] = ()  # what it must share with the rest of its group
    speeds: tuple["DeviceResult", ...] = ()
    cpus: int | None = None

    @property
    def faults(self) -> tuple[Finding, ...]:
        findings = self.report.findings if self.report else ()
        return tuple(finding for finding in findings if finding.reaches("warning"))

    @property
    def state(self) -> State:
        if self.status != "ok":
            return self.status
        if any(fault.reaches("error") for fault in self.faults):
            return "error"
        if self.report is None or self.report.exit_status() == 3 or self.report.is_undecided():
            return "unknown"
        return "warning" if self.faults else "healthy"

    def exit_status(self, fail_on: Severity) -> int:
        if self.report is None:
            return 1
        unexamined = self.status != "ok" or self.report.is_undecided()
        return self.report.exit_status(fail_on) or int(unexamined)
