"""Charges every moment of the thread that trains to one phase, in wall time and in CPU time."""

import os
import sys
from _thread import get_ident
from time import monotonic, process_time
from typing import Any, Dict, Optional

# A later phase can interrupt an earlier one only, so a model that a callback runs is a callback.
PYTHON, COMPUTE, INPUT, CALLBACKS, STARTUP = range(5)
_NAMES = ("python", "compute", "input", "callbacks", "startup")
_BRIEF = 0.0002  # seconds; taken as CPU time, because reading that clock is a system call


class Stopwatch:
    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self.phase = PYTHON
        self.owner = get_ident()
        self.entries = [0] * len(_NAMES)
        self._wall = [0.0] * len(_NAMES)
        self._cpu = [0.0] * len(_NAMES)
        self._since, self._cpu_since = monotonic(), process_time()
        self._delays: Dict[str, int] = {}
        self._delay = 0

    def enter(self, phase: int) -> Optional[int]:
        """The phase to switch back to, or None if this one does not begin."""
        previous = self.phase
        if phase <= previous:
            return None
        if get_ident() != self.owner:
            if phase != COMPUTE:
                return None  # a loader or a callback that works in the background
            self.owner = get_ident()
        self.entries[phase] += 1
        self.switch(phase)
        return previous

    def switch(self, phase: int) -> None:
        now, ending = monotonic(), self.phase
        wall = now - self._since
        cpu = wall if wall < _BRIEF else process_time() - self._cpu_since
        self._wall[ending] += wall
        self._cpu[ending] += cpu
        self._cpu_since += cpu
        self._since, self.phase = now, phase

    def seconds_in(self, phase: int) -> float:
        return self._wall[phase]

    def reading(self) -> Dict[str, Any]:
        """Any thread may ask, so the phase under way is added to a copy."""
        wall, cpu = list(self._wall), list(self._cpu)
        wall[self.phase] += monotonic() - self._since
        cpu[self.phase] += process_time() - self._cpu_since
        times = os.times()
        return {
            "wall": dict(zip(_NAMES, wall)),
            "cpu": dict(zip(_NAMES, cpu)),
            "fetches": self.entries[INPUT],
            "delay": self._total_delay(),
            "children_cpu": times.children_user + times.children_system,
            "cpus": len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count(),
        }

    def _total_delay(self) -> float:
        """Of all threads. One that has ended keeps what it had at the last reading."""
        try:
            threads = os.listdir("/proc/self/task")
        except OSError:
            return 0.0
        before, self._delays = (
            self._delays,
            {each: run_delay("self/task/" + each) for each in threads},
        )
        self._delay += sum(max(now - before.get(each, 0), 0) for each, now in self._delays.items())
        return self._delay / 1e9


def run_delay(thread: str = "thread-self") -> int:
    """The nanoseconds for which a thread was ready to run and had no CPU. 0 off Linux."""
    try:
        descriptor = os.open(f"/proc/{thread}/schedstat", os.O_RDONLY)
        try:
            return int(os.read(descriptor, 100).split()[1])
        finally:
            os.close(descriptor)
    except (OSError, IndexError):
        return 0


stopwatch = Stopwatch()
