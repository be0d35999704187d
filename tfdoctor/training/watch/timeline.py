"""The program as seen from outside, over time."""

from typing import NamedTuple

from tfdoctor.training.watch.series import Series


class Sample(NamedTuple):
    time: float
    memory: int
    threads: int
    processes: int
    gpu_memory: int | None = None  # the program's own, where NVML knows its processes
    gpu_memory_all_users: int | None = None
    gpu_utilisation: float | None = None  # percent, of the program's cards or else of the busiest


def new_timeline() -> Series[Sample]:
    return Series(lambda sample: sample.time, _highest)


def _highest(earlier: Sample, later: Sample) -> Sample:
    pairs = zip(earlier, later, strict=True)
    merged = Sample._make(max((n for n in pair if n is not None), default=None) for pair in pairs)
    if earlier.gpu_utilisation is None or later.gpu_utilisation is None:
        return merged
    return merged._replace(gpu_utilisation=(earlier.gpu_utilisation + later.gpu_utilisation) / 2)
