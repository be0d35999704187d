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


def new_timeline() -> Series[Sample]:
    return Series(lambda sample: sample.time, _highest)


def _highest(earlier: Sample, later: Sample) -> Sample:
    pairs = zip(earlier, later, strict=True)
    return Sample._make(max((n for n in pair if n is not None), default=None) for pair in pairs)
