"""The benchmark's report."""

from collections.abc import Sequence
from dataclasses import asdict

from tfdoctor.agent.bench.keras_fit import PLAIN
from tfdoctor.core.model import CheckResult, Finding, Report, Verdict
from tfdoctor.core.wording import listed
from tfdoctor.diagnosis.selection import Selection
from tfdoctor.training.bench.all_reduce import HANGS, INCORRECT
from tfdoctor.training.bench.baseline import counterpart
from tfdoctor.training.bench.figures import TRAINING
from tfdoctor.training.bench.findings import judge_benchmark
from tfdoctor.training.bench.results import DeviceResult, Outcome
from tfdoctor.training.bench.table import table_rows
from tfdoctor.training.bench.variants import MirroredAttempt, is_crowded

_CHECKS = (
    "cpu-fallback",
    "loss-not-falling",
    "thread-oversubscription",
    "host-memory-leak",
    "slower-than-baseline",
    HANGS,
    INCORRECT,
)


def build_report(
    outcome: Outcome, baseline: Sequence[DeviceResult], selection: Selection, expect_gpu: bool
) -> Report:
    findings = selection.among(judge_benchmark(outcome, baseline, expect_gpu))
    first = outcome.first
    imports = True if first.tensorflow else None if first.run.state == "timeout" else False
    has_failed = first.run.state != "ok" or (PLAIN in outcome.fits and outcome.fits[PLAIN].run)
    needs_check = has_failed or any(f.id == "cpu-fallback" for f in findings)
    return Report(
        headline=_headline(outcome),
        verdict=Verdict(imports, 0 if imports is False else first.gpus, "observed", _fits(outcome)),
        findings=findings,
        checks=tuple(
            _check(name, outcome, baseline, findings) for name in _CHECKS if selection.wants(name)
        ),
        facts=tuple(table_rows(outcome, baseline)),
        next_step="For the cause and the cure: tfdoctor check" if needs_check else "",
        extra={"benchmark": [asdict(result) for result in outcome.results]},
    )


def _fits(outcome: Outcome) -> bool | None:
    """Saving is not tried here, so only a failure says anything."""
    run = outcome.fits[PLAIN].run if PLAIN in outcome.fits else None
    return False if run and run.state == "failed" else None


def _headline(outcome: Outcome) -> str:
    first = outcome.first
    if not first.tensorflow and first.run.state == "timeout":
        return "TensorFlow did not import in time, so nothing was measured."
    if not first.tensorflow:
        return "TensorFlow does not import, so nothing was measured."
    if not outcome.results:
        return f"TensorFlow {first.tensorflow} imports, but the benchmark did not finish."
    paces = [f"{TRAINING.spell(r.steps_per_second)} on {r.device}" for r in outcome.results]
    return f"TensorFlow {first.tensorflow} trains at {listed(paces)}."


def _check(
    name: str, outcome: Outcome, baseline: Sequence[DeviceResult], findings: Sequence[Finding]
) -> CheckResult:
    if any(found.id == name and found.reaches("warning") for found in findings):
        return CheckResult(name, "failed")
    reason = _why_unchecked(name, outcome, baseline)
    return CheckResult(name, "skipped" if reason else "passed", reason)


def _why_unchecked(name: str, outcome: Outcome, baseline: Sequence[DeviceResult]) -> str | None:
    results = outcome.results
    if not results:
        return "the benchmark did not finish"
    if name in (HANGS, INCORRECT):
        return _why_no_all_reduce(outcome.mirrored)
    if name == "cpu-fallback" and outcome.first.run.refusal and not outcome.first.gpus:
        return "process-limit-too-low comes first"
    if name == "cpu-fallback" and not all(result.ran_on for result in results):
        return "TensorFlow did not show where the convolutions ran"
    if name == "thread-oversubscription":
        if not results[0].threads:
            return "threads are counted only on Linux"
        if outcome.rerun and not outcome.rerun.results:
            return "the rerun with fewer threads did not finish"
    if name == "host-memory-leak" and not results[0].heap_by_epoch:
        return "the heap can be read only from glibc's malloc"
    if name == "slower-than-baseline" and not any(counterpart(r, baseline) for r in results):
        return (
            "the baseline has no result for this device and workload" if baseline else "no baseline"
        )
    compared = [
        each for r in results if (earlier := counterpart(r, baseline)) for each in (r, earlier)
    ]
    shares = [part.other_cpu_share for each in compared for part in (each, *each.variants)]
    if name == "slower-than-baseline" and any(map(is_crowded, shares)):
        return "other work kept the CPUs busy, in this run or in the baseline run"
    return None


def _why_no_all_reduce(attempt: MirroredAttempt | None) -> str | None:
    if attempt is None:
        return "MirroredStrategy was not tried, which needs several devices"
    return None if attempt.together else "MirroredStrategy did not finish"
