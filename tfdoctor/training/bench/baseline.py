"""Compares a result with an earlier one. Only what both measured, on the same work, counts."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tfdoctor.core.model import Finding
from tfdoctor.knowledge.causes import finding
from tfdoctor.training.bench.figures import ARITHMETIC, TRAINING, Figure
from tfdoctor.training.bench.results import DeviceResult
from tfdoctor.training.bench.variants import KerasFit, MirroredStep, Speed, is_crowded

_SLOWER_TRAINING = 0.8
_SLOWER_ARITHMETIC = 0.6  # looser, since these figures have no measured range
_SLOWER_VARIANT = 0.6  # looser, since these are timed only briefly


class _Fall(NamedTuple):
    label: str
    now: str
    then: str
    share: float
    other_cpu_share: float


def counterpart(result: DeviceResult, baseline: Sequence[DeviceResult]) -> DeviceResult | None:
    for earlier in baseline:
        same_work = earlier.workload in (None, result.workload)
        if earlier.device == result.device and same_work:
            return earlier
    return None


def earlier_variant(variant: KerasFit | MirroredStep, earlier: DeviceResult | None) -> Speed | None:
    stored = earlier.variants if earlier else ()
    return next((each for each in stored if each.work == variant.work), None)


def ratio(
    figure: Figure, result: DeviceResult | Speed, earlier: DeviceResult | Speed | None
) -> float | None:
    now, then = figure.of(result), figure.of(earlier) if earlier else None
    return now / then if now and then and then > 0 else None


def slowdown(results: Sequence[DeviceResult], baseline: Sequence[DeviceResult]) -> Finding | None:
    evidence, ratios, is_fault = [], [], False
    for result in results:
        earlier = counterpart(result, baseline)
        if not earlier or not (falls := list(_falls(result, earlier))):
            continue
        for fall in falls:
            evidence.append(f"{fall.label}: {fall.now} on {result.device}, down from {fall.then}")
            ratios.append(fall.share)
        if is_crowded(busiest := max(fall.other_cpu_share for fall in falls)):
            evidence.append(f"busy: other work took {busiest:.0%} of the CPUs")
        if earlier.device_name in (None, result.device_name):
            is_fault |= any(fall.share < _left_by_others(fall) * _SLOWER_TRAINING for fall in falls)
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


def _left_by_others(fall: _Fall) -> float:
    """The share of speed that is left on busy CPUs. Squared, since threads wait for each other."""
    return (1 - fall.other_cpu_share) ** 2 if is_crowded(fall.other_cpu_share) else 1.0


def _falls(result: DeviceResult, earlier: DeviceResult) -> Iterator[_Fall]:
    if _is_below_the_noise(result, earlier):
        yield from _fall(TRAINING, result, earlier, _SLOWER_TRAINING)
    for figure in ARITHMETIC:
        yield from _fall(figure, result, earlier, _SLOWER_ARITHMETIC)
    for variant in result.variants:
        if (then := earlier_variant(variant, earlier)) and _is_below_the_noise(variant, then):
            yield from _fall(TRAINING._replace(label=variant.label), variant, then, _SLOWER_VARIANT)


def _is_below_the_noise(now: DeviceResult | Speed, then: DeviceResult | Speed) -> bool:
    best_now = now.steps_per_second_high or now.steps_per_second or 0
    return best_now < (then.steps_per_second_low or then.steps_per_second or 0)


def _fall(
    figure: Figure, now: DeviceResult | Speed, then: DeviceResult | Speed, limit: float
) -> Iterator[_Fall]:
    if (share := ratio(figure, now, then)) and share < limit:
        new, old = (figure.spell(figure.of(each) or 0) for each in (now, then))
        yield _Fall(figure.label, new, old, share, now.other_cpu_share or 0)
