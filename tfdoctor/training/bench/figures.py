"""The speeds that are measured and compared, and how each is written."""

from collections.abc import Callable
from typing import NamedTuple

from tfdoctor.core.wording import size
from tfdoctor.training.bench.results import DeviceResult
from tfdoctor.training.bench.variants import Speed


def flops(rate: float) -> str:
    return f"{rate / 1e12:.3g} TFLOP/s" if rate >= 0.9995e12 else f"{rate / 1e9:.3g} GFLOP/s"


def step_rate(rate: float) -> str:
    return f"{rate:.0f}" if rate >= 100 else f"{rate:.3g}"


class Figure(NamedTuple):
    label: str
    field: str
    spell: Callable[[float], str]

    def of(self, result: DeviceResult | Speed) -> float | None:
        value: float | None = getattr(result, self.field)
        return value


TRAINING = Figure("training", "steps_per_second", lambda rate: f"{step_rate(rate)} steps/s")
ARITHMETIC = (
    Figure("matmul float32", "matmul_flops_float32", flops),
    Figure("matmul mixed", "matmul_flops_mixed", flops),
    Figure("host to device", "host_to_device_bytes_per_second", lambda rate: f"{size(rate)}/s"),
)
