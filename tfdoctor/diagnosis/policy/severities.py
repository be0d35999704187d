"""Applies a policy's severities and exceptions."""

from dataclasses import replace

from tfdoctor.core.model import CheckResult, Finding, by_severity
from tfdoctor.diagnosis.policy import Policy
from tfdoctor.knowledge.causes import catalogue


def apply_severities(
    policy: Policy, findings: tuple[Finding, ...], checks: tuple[CheckResult, ...]
) -> tuple[tuple[Finding, ...], tuple[CheckResult, ...], tuple[CheckResult, ...]]:
    """Gives the findings, all checks, and the checks of the findings that are ignored."""
    ignored = {
        f.id: CheckResult(f.id, "skipped", f"ignored by the policy: {policy.ignore[f.id]}")
        for f in findings
        if f.id in policy.ignore
    }
    kept = by_severity(_with_severity(f, policy) for f in findings if f.id not in ignored)
    results = ignored | {
        f.id: CheckResult(f.id, "failed" if f.reaches("warning") else "passed") for f in kept
    }
    # A finding of the benchmark has no check whose line could give the reason.
    unlisted = sorted(ignored.keys() - {check.id for check in checks})
    updated = (
        *(results.get(check.id, check) for check in checks),
        *(ignored[name] for name in unlisted),
    )
    return kept, updated, tuple(ignored.values())


def _with_severity(finding: Finding, policy: Policy) -> Finding:
    """A fault that a check has found to be harmless here, as on a login node, stays a note."""
    cause = catalogue().get(finding.id)
    if finding.severity == "info" and cause and cause.severity != "info":
        return finding
    return replace(finding, severity=policy.severity.get(finding.id, finding.severity))
