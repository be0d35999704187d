"""The benchmark's results, typed. Sizes are in bytes."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path

from tfdoctor.agent.bench.main import ANSWER
from tfdoctor.core.errors import InputError
from tfdoctor.core.files import read_text
from tfdoctor.core.records import as_record
from tfdoctor.core.snapshot.machine import Host, Kernel, Limits
from tfdoctor.core.snapshot.native import Run
from tfdoctor.training.bench.variants import (
    FitAttempt,
    KerasFit,
    MirroredAttempt,
    MirroredStep,
    is_crowded,
    stored_fits,
    stored_mirrored,
)
from tfdoctor.training.heap_growth import Point, measured_growth
from tfdoctor.training.threads import Threads

_LARGEST_BASELINE = 1 << 24
_WARM_UP_EPOCHS = 2


@dataclass(frozen=True)
class DeviceResult:
    """One entry of a report's "benchmark". People keep these: add fields, and never change one."""

    device: str
    steps_per_second: float
    steps_per_second_low: float | None = None
    steps_per_second_high: float | None = None
    device_name: str | None = None
    tensorflow: str | None = None
    workload: str | None = None
    batch_size: int | None = None
    steps: int | None = None
    import_seconds: float | None = None
    startup_seconds: float | None = None
    compile_seconds: float | None = None
    cpu_seconds_per_step: float | None = None
    other_cpu_share: float | None = None
    matmul_flops_float32: float | None = None
    matmul_flops_mixed: float | None = None
    host_to_device_bytes_per_second: float | None = None
    peak_host_memory: int | None = None
    peak_device_memory: int | None = None
    growth_per_epoch: float | None = None
    heap_by_epoch: tuple[int, ...] = ()
    threads: int | None = None
    loss_before: float | None = None
    loss_after: float | None = None
    ran_on: tuple[str, ...] = ()
    keras_fit: tuple[KerasFit, ...] = ()  # these two only for the first device
    mirrored: MirroredStep | None = None

    @property
    def variants(self) -> tuple[KerasFit | MirroredStep, ...]:
        return (*self.keras_fit, self.mirrored) if self.mirrored else self.keras_fit

    @property
    def heap_curve(self) -> list[Point]:
        points = [Point(epoch, 0.0, heap) for epoch, heap in enumerate(self.heap_by_epoch, 1)]
        return points[_WARM_UP_EPOCHS - 1 :]

    @property
    def was_crowded(self) -> bool:
        return is_crowded(self.other_cpu_share)

    @property
    def loss_fell(self) -> bool:
        before, after = self.loss_before, self.loss_after
        return before is not None and after is not None and after < before


@dataclass(frozen=True)
class Attempt:
    """One process that imported TensorFlow and measured as far as it got."""

    run: Run = field(default_factory=Run)
    tensorflow: str | None = None
    import_seconds: float | None = None
    gpus: int | None = None
    threads: Threads = field(default_factory=Threads)
    results: dict[str, DeviceResult] = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    first: Attempt
    rerun: Attempt | None = None
    rerun_settings: dict[str, str] = field(default_factory=dict)
    host: Host = field(default_factory=Host)
    kernel: Kernel = field(default_factory=Kernel)
    limits: Limits = field(default_factory=Limits)
    visible_devices: str | None = None
    wsl_driver: bool = False
    keras_backend: str | None = None
    fits: dict[str, FitAttempt] = field(default_factory=dict)
    mirrored: MirroredAttempt | None = None
    mirrored_retry: MirroredAttempt | None = None

    @property
    def results(self) -> tuple[DeviceResult, ...]:
        """Each complete in itself, as it is stored."""
        results = [self._completed(result) for result in self.first.results.values()]
        if results:
            mirrored = stored_mirrored(self.mirrored) if self.mirrored else None
            results[0] = replace(results[0], keras_fit=stored_fits(self.fits), mirrored=mirrored)
        return tuple(results)

    def _completed(self, result: DeviceResult) -> DeviceResult:
        growth = measured_growth(result.heap_curve)
        return replace(
            result,
            device_name=self.host.cpu if result.device.startswith("CPU") else result.device_name,
            tensorflow=self.first.tensorflow,
            import_seconds=self.first.import_seconds,
            growth_per_epoch=growth.per_unit if growth else None,
        )


@dataclass(frozen=True)
class _StoredReport:
    benchmark: tuple[DeviceResult, ...]


def parse_output(output: str) -> Outcome | None:
    """From the script's standard output, whatever a login printed around it. None if cut short."""
    _, found, answer = output.rpartition(ANSWER)
    try:
        return as_record(Outcome, json.loads(answer.partition("\n")[0])) if found else None
    except ValueError:
        return None


def load_baseline(path: Path) -> tuple[DeviceResult, ...]:
    text = read_text(path, _LARGEST_BASELINE)
    try:
        results = as_record(_StoredReport, json.loads(text)).benchmark
    except (ValueError, RecursionError) as error:
        is_syntax = isinstance(error, json.JSONDecodeError)
        problem = f"it is not JSON ({error})" if is_syntax else str(error)
        raise InputError(
            f"{path} is not a result of `tfdoctor bench --format json`: {problem}"
        ) from error
    if not results or any(result.steps_per_second <= 0 for result in results):
        raise InputError(f"{path} holds no measurement to compare with")
    return results
