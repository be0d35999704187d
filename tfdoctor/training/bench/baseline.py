"""Compares a result with an earlier one. Only what both measured, on the same work, counts."""

from collections.abc import Sequence

from tfdoctor.core.model import Finding
from tfdoctor.knowledge.causes import finding
from tfdoctor.training.bench.figures import ARITHMETIC, TRAINING, Figure
from tfdoctor.training.bench.results import DeviceResult

_SLOWER_TRAINING = 0.8
_SLOWER_ARITHMETIC = 0.6  # looser, since these figures have no measured range


def counterpart(result: DeviceResult, baseline: Sequence[DeviceResult]) -> DeviceResult | None:
    for earlier in baseline:
        same_work = earlier.workload in (None, result.workload)
        if earlier.device == result.device and same_work:
            return earlier
    return None


def ratio(figure: Figure, result: DeviceResult, earlier: DeviceResult | None) -> float | None:
    now, then = figure.of(result), figure.of(earlier) if earlier else None
    return now / then if now and then and then > 0 else None


def slowdown(results: Sequence[DeviceResult], baseline: Sequence[DeviceResult]) -> Finding | None:
    evidence, ratios, is_fault = [], [], False
    for result in results:
        earlier = counterpart(result, baseline)
        if not earlier or not (slower := _slower_figures(result, earlier)):
            continue
        for figure, share in slower:
            now, then = (figure.spell(figure.of(each) or 0) for each in (result, earlier))
            evidence.append(f"{figure.label}: {now} on {result.device}, down from {then}")
            ratios.append(share)
        if result.was_crowded:
            evidence.append(f"busy: other work took {result.other_cpu_share:.0%} of the CPUs")
        if earlier.device_name in (None, result.device_name):
            is_fault |= any(
                share < _left_by_others(result) * _SLOWER_TRAINING for _, share in slower
            )
        else:
            evidence.append(f"hardware: the baseline's {result.device} was {earlier.device_name}")
        if earlier.tensorflow not in (None, result.tensorflow):
            evidence.append(f"changed: TensorFlow {earlier.tensorflow} to {result.tensorflow}")
    if not ratios:
        return None
    return finding(
        "slower-than-baseline",
        f"The benchmark has fallen to {min(ratios):.0%} of the baseline's speed",
        dict.fromkeys(evidence),
        severity=None if is_fault else "info",
    )


def _left_by_others(result: DeviceResult) -> float:
    """The share of speed that is left on busy CPUs. Squared, since threads wait for each other."""
    return (1 - (result.other_cpu_share or 0)) ** 2 if result.was_crowded else 1.0


def _slower_figures(result: DeviceResult, earlier: DeviceResult) -> list[tuple[Figure, float]]:
    limits = dict.fromkeys(ARITHMETIC, _SLOWER_ARITHMETIC)
    best_now = result.steps_per_second_high or result.steps_per_second
    if best_now < (earlier.steps_per_second_low or earlier.steps_per_second):
        limits = {TRAINING: _SLOWER_TRAINING, **limits}  # otherwise it is within the noise
    shares = ((figure, ratio(figure, result, earlier)) for figure in limits)
    return [(figure, share) for figure, share in shares if share and share < limits[figure]]
