"""The table of figures in the benchmark's report."""

from collections.abc import Iterator, Sequence

from tfdoctor.core.wording import counted, listed, size
from tfdoctor.training.bench.baseline import counterpart, earlier_variant, ratio
from tfdoctor.training.bench.figures import ARITHMETIC, TRAINING, Figure, step_rate
from tfdoctor.training.bench.findings import describe_loss
from tfdoctor.training.bench.results import DeviceResult, Outcome
from tfdoctor.training.bench.variants import KerasFit, MirroredStep, Speed

Row = tuple[str, str]


def table_rows(outcome: Outcome, baseline: Sequence[DeviceResult]) -> Iterator[Row]:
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
    if outcome.results:
        reference = outcome.results[0]
        yield from _variant_rows(reference, counterpart(reference, baseline), outcome.keras_backend)


def _variant_rows(
    result: DeviceResult, earlier: DeviceResult | None, backend: str | None
) -> Iterator[Row]:
    def row(variant: KerasFit | MirroredStep, detail: str = "") -> Row:
        if variant.not_measured:
            return f"  {variant.label}", f"not measured: {variant.not_measured}"
        detail = f"{_spread(variant)}, {variant.compile_seconds or 0:.1f} s to compile{detail}"
        return f"  {variant.label}", _compared(
            TRAINING, variant, earlier_variant(variant, earlier), detail
        )

    if result.keras_fit:
        yield "Keras", f"{result.keras_fit[0].keras or 'version unknown'}, on {result.device}"
        if backend and backend != "tensorflow":
            yield "  backend", f"tensorflow for this benchmark, although KERAS_BACKEND is {backend}"
    for fit in result.keras_fit:
        is_emulated = fit.mixed_precision and result.device.startswith("CPU")
        yield row(fit, "; float16 is slow on most CPUs" if is_emulated else "")
    if step := result.mirrored:
        yield "MirroredStrategy", listed(step.devices)
        yield row(step)
        if step.speedup and step.scaling_efficiency:
            gain = f"{step.speedup:.2f} times the images of one device"
            yield "  scaling", f"{gain}, which is {step.scaling_efficiency:.0%} of the ideal"


def _spread(speed: DeviceResult | Speed) -> str:
    low, high = speed.steps_per_second_low or 0, speed.steps_per_second_high or 0
    return f" ({step_rate(low)} to {step_rate(high)})"


def _compared(
    figure: Figure, now: DeviceResult | Speed, then: DeviceResult | Speed | None, detail: str
) -> str:
    share = ratio(figure, now, then)
    compared = f"; {share:.0%} of the baseline" if share else ""
    return f"{figure.spell(figure.of(now) or 0)}{detail}{compared}"


def _device_rows(result: DeviceResult, earlier: DeviceResult | None) -> Iterator[Row]:
    def speed(figure: Figure, detail: str = "") -> Row:
        return figure.label, _compared(figure, result, earlier, detail)

    yield (
        "start-up",
        f"{result.startup_seconds:.2f} s, and {result.compile_seconds:.2f} s to compile",
    )
    yield speed(TRAINING, f"{_spread(result)}, batch {result.batch_size}")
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
