"""How much of this process's CPUs other work takes, a virtual machine's neighbours included."""

import os
import re
import sys
import time
from typing import Optional, Tuple

from ..shared.common import read

_IDLE, _WAITING_FOR_DISK, _STOLEN = 3, 4, 7  # columns of /proc/stat; later ones repeat the first


class Crowding:
    def __init__(self) -> None:
        self._before = _times()

    def share(self) -> Optional[float]:
        """From 0 to 1, since this was made. None where the system does not tell."""
        others, total = (now - then for now, then in zip(_times(), self._before))
        return min(max(others / total, 0.0), 1.0) if total > 0 else None


def _times() -> Tuple[float, float]:
    """The CPU seconds that others have had, and those that have passed."""
    if sys.platform != "linux":
        return 0.0, 0.0
    usable, tick = os.sched_getaffinity(0), os.sysconf("SC_CLK_TCK")
    rows = [
        [int(ticks) / tick for ticks in columns.split()[: _STOLEN + 1]]
        for cpu, columns in re.findall(r"^cpu(\d+) (.*)", read("/proc/stat") or "", re.M)
        if int(cpu) in usable
    ]
    total = sum(map(sum, rows))
    idle = sum(row[_IDLE] + row[_WAITING_FOR_DISK] for row in rows)
    return total - idle - time.process_time(), total
