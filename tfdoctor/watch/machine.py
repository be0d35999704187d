"""What the rules need to know of the machine on which the program runs."""

import sys
from functools import cache

from tfdoctor.decode import decode
from tfdoctor.facts.gpus import card_count
from tfdoctor.probe import host, kernel, limits
from tfdoctor.snapshot import Snapshot
from tfdoctor.snapshot.machine import Host, Kernel, Limits


def read_limits() -> Limits:
    return decode(Limits, limits.record())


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
    seen = Snapshot(host=decode(Host, host.record()), kernel=decode(Kernel, kernel.record()))
    return has_gpu(seen) is False


def has_gpu(seen: Snapshot) -> bool | None:
    """Whether there is an NVIDIA card, working or not. WSL2 hides the make of its GPU."""
    if card_count(seen):
        return True
    facts = seen.kernel or Kernel()
    on_wsl2 = seen.host and "/dev/dxg" in seen.host.wsl_files
    return None if facts.cards is None or facts.module_version or on_wsl2 else False
