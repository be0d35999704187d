"""What the rules need to know of the machine on which the program runs."""

import sys
from functools import cache

from tfdoctor.agent.shared import host, kernel, limits
from tfdoctor.core.records import as_record
from tfdoctor.core.snapshot.machine import Host, Kernel, Limits
from tfdoctor.knowledge.facts.gpus import has_gpu


def read_limits() -> Limits:
    return as_record(Limits, limits.record())


def room_left(job: Limits, used: int) -> int | None:
    """The host memory that a program which holds `used` bytes can still take."""
    available = host.memory_info().get("MemAvailable")
    caps = filter(None, (job.memory, job.memory_high))
    rooms = (available, *(max(cap - used, 0) for cap in caps))
    return min((room for room in rooms if room is not None), default=None)


@cache
def has_no_gpu() -> bool:
    if sys.platform not in ("linux", "win32"):
        return False
    return has_gpu(as_record(Host, host.record()), as_record(Kernel, kernel.record())) is False
