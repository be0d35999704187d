"""Keras `fit` and the MirroredStrategy step: what the agent recorded, and what is stored of it."""

from dataclasses import asdict, dataclass, field
from textwrap import shorten

from tfdoctor.agent.bench.keras_fit import PLAIN, VARIANTS
from tfdoctor.core.snapshot.native import Run

_CROWDED = 0.1
_LONGEST_ERROR = 200


def is_crowded(other_cpu_share: float | None) -> bool:
    return (other_cpu_share or 0) >= _CROWDED


@dataclass(frozen=True)
class Speed:
    """Stored, like its two subclasses: add fields, and never change one."""

    steps_per_second: float | None = None
    steps_per_second_low: float | None = None
    steps_per_second_high: float | None = None
    compile_seconds: float | None = None
    other_cpu_share: float | None = None
    not_measured: str | None = None  # the reason


@dataclass(frozen=True)
class KerasFit(Speed):
    xla: bool = False
    mixed_precision: bool = False
    keras: str | None = None

    @property
    def work(self) -> object:
        """Equal where two speeds can be compared."""
        return self.xla, self.mixed_precision

    @property
    def label(self) -> str:
        if self.xla:
            return "fit XLA mixed" if self.mixed_precision else "fit XLA"
        return "fit mixed" if self.mixed_precision else "fit"


@dataclass(frozen=True)
class MirroredStep(Speed):
    devices: tuple[str, ...] = ()
    one_device_steps_per_second: float | None = None
    speedup: float | None = None
    scaling_efficiency: float | None = None

    @property
    def work(self) -> object:
        return self.devices

    @property
    def label(self) -> str:
        return "mirrored step"


@dataclass(frozen=True)
class FitAttempt:
    """It has a speed, or a reason why it is `unavailable`, or the `run` that it ended."""

    speed: Speed | None = None
    keras: str | None = None
    unavailable: str | None = None
    run: Run | None = None


@dataclass(frozen=True)
class MirroredAttempt:
    run: Run = field(default_factory=Run)
    devices: tuple[str, ...] = ()
    nccl: bool = False
    peer_to_peer_off: bool = False
    alone: Speed | None = None
    reducing: bool = False  # whether it got as far as the first all-reduce
    sum_is_wrong: bool = False
    together: Speed | None = None

    @property
    def hung(self) -> bool:
        return self.reducing and self.run.state == "timeout"


def stored_fits(fits: dict[str, FitAttempt]) -> tuple[KerasFit, ...]:
    if PLAIN not in fits:
        return ()
    stored = []
    for name, (xla, mixed) in VARIANTS.items():
        fit = fits.get(name, FitAttempt(unavailable="the plain fit did not work"))
        speed = fit.speed or Speed(not_measured=fit.unavailable or _why_it_ended(fit.run or Run()))
        keras = fits[PLAIN].keras
        stored.append(KerasFit(**asdict(speed), xla=xla, mixed_precision=mixed, keras=keras))
    return tuple(stored)


def stored_mirrored(attempt: MirroredAttempt) -> MirroredStep:
    reason = "the sum was wrong" if attempt.sum_is_wrong else _why_it_ended(attempt.run)
    speed = attempt.together or Speed(not_measured=reason)
    alone = attempt.alone.steps_per_second if attempt.alone else None
    efficiency = speed.steps_per_second / alone if speed.steps_per_second and alone else None
    return MirroredStep(
        **asdict(speed),
        devices=attempt.devices,
        one_device_steps_per_second=alone,
        speedup=efficiency and efficiency * len(attempt.devices),
        scaling_efficiency=efficiency,
    )


def _why_it_ended(run: Run) -> str:
    if run.state == "timeout":
        return f"it did not finish in {run.waited or 0:.0f} s"
    return f"it ended with {shorten(run.ending, _LONGEST_ERROR, placeholder=' ...')}"
