"""Recasts a report by a site's policy and by --scope. The verdict always stays as it is."""

from dataclasses import replace

from tfdoctor.causes import catalogue
from tfdoctor.diagnose import probe_failures
from tfdoctor.facts.completeness import Shortfall, shortfall
from tfdoctor.model import CheckResult, Finding, Report, Scope, by_severity
from tfdoctor.policy import Policy
from tfdoctor.policy.requirements import try_requirements
from tfdoctor.selection import Selection
from tfdoctor.snapshot import Snapshot
from tfdoctor.wording import counted

_IGNORED = "ignored by the policy: "


def for_site(
    report: Report,
    snapshot: Snapshot,
    selection: Selection,
    policy: Policy | None,
    scope: Scope | None,
) -> Report:
    if policy:
        report = weighed(_with_requirements(report, snapshot, selection, policy), policy)
    if scope:
        report = _narrowed(report, scope, snapshot)
    has_faults = any(finding.reaches("warning") for finding in report.findings)
    return report if has_faults else replace(report, next_step="")


def was_ignored(check: CheckResult) -> bool:
    return (check.reason or "").startswith(_IGNORED)


def weighed(report: Report, policy: Policy) -> Report:
    """With the policy's severities. An ignored finding leaves a line that gives the reason."""
    ignored = {f.id: policy.ignore[f.id] for f in report.findings if f.id in policy.ignore}
    findings = by_severity(
        _reweighed(finding, policy) for finding in report.findings if finding.id not in ignored
    )
    fails = {finding.id: finding.reaches("warning") for finding in findings}

    def result(check: CheckResult) -> CheckResult:
        if check.id in ignored:
            return CheckResult(check.id, "skipped", _IGNORED + ignored[check.id])
        if check.id in fails:
            return CheckResult(check.id, "failed" if fails[check.id] else "passed")
        return check

    # A finding of the benchmark has no check whose line could give the reason.
    unlisted = ignored.keys() - {check.id for check in report.checks}
    checks = (*report.checks, *(CheckResult(name, "failed") for name in sorted(unlisted)))
    reasons = "; ".join(f"{name} ({reason})" for name, reason in ignored.items())
    return replace(
        report,
        findings=findings,
        checks=tuple(map(result, checks)),
        facts=(*report.facts, ("Ignored", reasons)) if ignored else report.facts,
    )


def _reweighed(finding: Finding, policy: Policy) -> Finding:
    """A fault that a check has found to be harmless here, as on a login node, stays a note."""
    cause = catalogue().get(finding.id)
    if finding.severity == "info" and cause and cause.severity != "info":
        return finding
    return replace(finding, severity=policy.severity.get(finding.id, finding.severity))


def _with_requirements(
    report: Report, snapshot: Snapshot, selection: Selection, policy: Policy
) -> Report:
    tried = [pair for pair in try_requirements(policy, snapshot) if selection.wants(pair[0].id)]
    return replace(
        report,
        findings=(*report.findings, *(breach for _, breach in tried if breach)),
        checks=(*report.checks, *(result for result, _ in tried)),
    )


def _narrowed(report: Report, scope: Scope, snapshot: Snapshot) -> Report:
    """A finding's own scope counts before its cause's: one cause can lie in either."""
    scopes = {name: cause.scope for name, cause in catalogue().items()}
    scopes |= {finding.id: finding.scope for finding in report.findings}
    findings = tuple(finding for finding in report.findings if finding.scope == scope)
    checks = tuple(
        check
        if scopes.get(check.id, scope) == scope
        else CheckResult(check.id, "skipped", f"outside the scope {scope}")
        for check in report.checks
    )
    headline, extra = report.headline, {**report.extra, "scope": scope}
    if scope == "host":  # TensorFlow's verdict would read as the host's
        # A host is judged by other sections than an environment is.
        of_environment = probe_failures(snapshot)
        checks = (
            *(c for c in checks if c not in of_environment),
            *probe_failures(snapshot, "host"),
        )
        missing = shortfall(snapshot, "host")
        headline = _host_headline(findings, missing)
        extra["host_examined"] = missing is None
    return replace(report, headline=headline, findings=findings, checks=checks, extra=extra)


def _host_headline(findings: tuple[Finding, ...], missing: Shortfall | None) -> str:
    faults = sum(finding.reaches("warning") for finding in findings)
    if missing is None and not faults:
        return "No fault of this host was found."
    first = "Whether this host is sound is unknown."
    if faults:
        first = f"This host has {counted(faults, 'fault')}."
    return f"{first} {missing.sentence}" if missing else first
