"""The benchmark's report."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from tfdoctor.core.model import CheckResult, Finding, Report, Verdict
from tfdoctor.core.wording import counted, listed, size
from tfdoctor.diagnosis.selection import Selection
from tfdoctor.training.bench.baseline import counterpart, ratio
from tfdoctor.training.bench.figures import ARITHMETIC, TRAINING, Figure, step_rate
from tfdoctor.training.bench.findings import describe_loss, judge_benchmark
from tfdoctor.training.bench.results import DeviceResult, Outcome

_CHECKS = (
    "cpu-fallback",
    "loss-not-falling",
    "thread-oversubscription",
    "host-memory-leak",
    "slower-than-baseline",
)
Row = tuple[str, str]


def build_report(
    outcome: Outcome, baseline: Sequence[DeviceResult], selection: Selection, expect_gpu: bool
) -> Report:
    findings = selection.among(judge_benchmark(outcome, baseline, expect_gpu))
    first = outcome.first
    imports = True if first.tensorflow else None if first.run.state == "timeout" else False
    needs_check = first.run.state != "ok" or any(f.id == "cpu-fallback" for f in findings)
    return Report(
        headline=_headline(outcome),
        verdict=Verdict(imports, 0 if imports is False else first.gpus, "observed"),
        findings=findings,
        checks=tuple(
            _check(name, outcome, baseline, findings) for name in _CHECKS if selection.wants(name)
        ),
        facts=tuple(_facts(outcome, baseline)),
        next_step="For the cause and the cure: tfdoctor check" if needs_check else "",
        extra={"benchmark": [asdict(result) for result in outcome.results]},
    )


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
    if name == "slower-than-baseline" and any(each.was_crowded for each in compared):
        return "other work kept the CPUs busy, in this run or in the baseline run"
    return None


def _facts(outcome: Outcome, baseline: Sequence[DeviceResult]) -> Iterator[Row]:
    first = outcome.first
    if first.tensorflow:
        build = ", MKL build" if first.threads.openmp == "intel" else ""
        yield "TensorFlow", f"{first.tensorflow}{build}, imported in {first.import_seconds:.1f} s"
    for result in outcome.results:
        earlier = counterpart(result, baseline)
        yield result.device, result.device_name or "model unknown"
        yield from ((f"  {label}", text) for label, text in _device_rows(result, earlier))
        if baseline and not earlier:
            yield "  baseline", "has no result for this device and workload"


def _device_rows(result: DeviceResult, earlier: DeviceResult | None) -> Iterator[Row]:
    def speed(figure: Figure, detail: str = "") -> Row:
        share = ratio(figure, result, earlier)
        compared = f"; {share:.0%} of the baseline" if share else ""
        return figure.label, f"{figure.spell(figure.of(result) or 0)}{detail}{compared}"

    low, high = result.steps_per_second_low or 0, result.steps_per_second_high or 0
    yield (
        "start-up",
        f"{result.startup_seconds:.2f} s, and {result.compile_seconds:.2f} s to compile",
    )
    yield speed(TRAINING, f" ({step_rate(low)} to {step_rate(high)}), batch {result.batch_size}")
    yield from (speed(figure) for figure in ARITHMETIC if figure.of(result))
    yield "loss", f"{describe_loss(result)} in {counted(result.steps or 0, 'step')}"
    yield "ran on", listed(result.ran_on) or "unknown"
    peaks = (("host", result.peak_host_memory), ("device", result.peak_device_memory))
    if known := [f"{size(peak)} on the {place}" for place, peak in peaks if peak]:
        yield "peak memory", listed(known)
    if result.growth_per_epoch is not None:
        yield "growth", f"{size(result.growth_per_epoch)} of heap with each epoch"
    if result.was_crowded:
        yield "other work", f"took {result.other_cpu_share:.0%} of the CPUs meanwhile"
    if result.threads:
        yield "threads", str(result.threads)
