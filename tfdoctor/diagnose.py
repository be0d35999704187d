"""Runs every check on a snapshot, and makes the report."""

import os
from dataclasses import replace
from typing import get_args

from tfdoctor.causes import catalogue
from tfdoctor.facts.completeness import Purpose, is_unfinished, shortfall
from tfdoctor.facts.names import machine_names
from tfdoctor.model import SEVERITIES, CheckResult, Effect, Finding, Report
from tfdoctor.overview import headline, overview
from tfdoctor.registry import Check, Skip, load_checks
from tfdoctor.selection import Selection
from tfdoctor.snapshot import Snapshot
from tfdoctor.verdict import against_observation, give_verdict

_EFFECTS: tuple[str | None, ...] = (*get_args(Effect), None)
_EVERYTHING = Selection()
# Each of these looks like many faults of the packages and libraries, which no install would cure.
_SPOILS_THE_BUILD = ("fix-unfinished", "disk-mounted-noexec")


def diagnose(snapshot: Snapshot, selection: Selection = _EVERYTHING) -> Report:
    """All checks run whatever is selected, so that the verdict and the one cause stay the same."""
    examination = _Examination(snapshot)
    verdict = give_verdict(snapshot, examination.findings)
    for cause in _SPOILS_THE_BUILD:
        examination.drop_traces_of(cause)
    findings = [finding for finding in _merged(examination.findings) if selection.wants(finding.id)]
    findings.sort(key=lambda f: (SEVERITIES.index(f.severity), _EFFECTS.index(f.effect)))
    results = [
        result if selection.wants(name) else CheckResult(name, "skipped", "not selected")
        for name, result in examination.results.items()
    ]
    has_faults = any(finding.reaches("warning") for finding in findings)
    return Report(
        headline=headline(snapshot, verdict, examination.findings),
        verdict=verdict,
        findings=tuple(findings),
        checks=(*results, *load_checks().broken_plugins, *probe_failures(snapshot)),
        facts=overview(snapshot),
        next_step="For the commands: tfdoctor fix --suggest" if has_faults else "",
        machines=machine_names(snapshot),
    )


class _Examination:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._checks = load_checks().checks_for(snapshot)
        self._begun: set[str] = set()
        self.findings: list[Finding] = []
        self.results: dict[str, CheckResult] = {}
        # A check that gives way to an effect must see what all the others found.
        for check in sorted(self._checks.values(), key=lambda c: bool({*c.unless} & {*_EFFECTS})):
            self._run(check)

    def drop_traces_of(self, cause: str) -> None:
        """They still count for the verdict."""
        if not any(each.id == cause and each.reaches("warning") for each in self.findings):
            return
        traces = {name for name, each in catalogue().items() if each.is_about_the_build} - {cause}
        self.findings = [finding for finding in self.findings if finding.id not in traces]
        for name in traces & self.results.keys():
            self.results[name] = CheckResult(name, "skipped", f"{cause} comes first")

    def _run(self, check: Check) -> None:
        if check.id in self._begun:
            return
        self._begun.add(check.id)
        for earlier in filter(None, map(self._checks.get, check.unless)):
            self._run(earlier)
        try:
            self._require_ground(check)
            raw = [against_observation(self._snapshot, f) for f in check.run(self._snapshot)]
            found = [finding for finding in raw if finding is not None]
            failed = any(finding.reaches("warning") for finding in found)
        except Skip as reason:
            self.results[check.id] = CheckResult(check.id, "skipped", str(reason))
        except (Exception, SystemExit) as error:
            if os.environ.get("TFDOCTOR_TRACEBACK"):
                raise
            crash = f"{check.run.__module__}: {type(error).__name__}: {error}"
            self.results[check.id] = CheckResult(check.id, "crashed", crash)
        else:
            self.findings += found
            self.results[check.id] = CheckResult(check.id, "failed" if failed else "passed")

    def _require_ground(self, check: Check) -> None:
        for finding in self.findings:
            if finding.severity != "info" and {finding.id, finding.effect} & {*check.unless}:
                raise Skip(f"{finding.id} comes first")
        for name in check.needs:
            if getattr(self._snapshot, name) is None:
                raise Skip(f"unknown: the snapshot has no `{name}` section")
            if is_unfinished(self._snapshot, name):
                raise Skip(f"unknown: the `{name}` section was interrupted")


def _merged(findings: list[Finding]) -> list[Finding]:
    """One cause gives one finding: the gravest, with the evidence and remedies of its fellows."""
    merged: dict[str, Finding] = {}
    for finding in sorted(findings, key=lambda finding: SEVERITIES.index(finding.severity)):
        first = merged.setdefault(finding.id, finding)
        if first is not finding and (finding.severity != "info" or first.severity == "info"):
            evidence = (*first.evidence, f"also: {finding.summary}", *finding.evidence)
            merged[finding.id] = replace(
                first,
                evidence=tuple(dict.fromkeys(evidence)),
                remedies=tuple(dict.fromkeys((*first.remedies, *finding.remedies))),
            )
    return list(merged.values())


def probe_failures(snapshot: Snapshot, purpose: Purpose = "verdict") -> list[CheckResult]:
    """Where tfdoctor itself failed to look, the report must not read as a clean bill of health."""
    failures = dict(snapshot.failures)
    for name in ("driver", "nvml", "linkage", "libraries", "xla", "trials"):
        run = getattr(getattr(snapshot, name), "run", None)
        if run and run.state == "failed":
            failures[name] = run.ending
    if missing := shortfall(snapshot, purpose):
        failures[missing.kind] = missing.reason
    return [CheckResult(f"probe:{name}", "crashed", reason) for name, reason in failures.items()]
