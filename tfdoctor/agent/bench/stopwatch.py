"""Times the steps of a training loop for a given time, however slow they are."""

import statistics
import time
from typing import List

from ..shared.common import Facts
from .cpu_contention import Crowding

_ROUNDS, _FEWEST_ROUNDS = 5, 2


class Stopwatch:
    """The first step compiles, and the first round warms up. Neither counts for the speed."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._created = time.perf_counter()
        self._first_step = self._round_began = 0.0
        self._steps = 0
        self._rates: List[float] = []
        self._crowding = Crowding()

    def step_done(self) -> bool:
        """Whether there have been enough."""
        now = time.perf_counter()
        if not self._first_step:
            self._first_step, self._round_began = now - self._created, now
            self._crowding = Crowding()
            return False
        self._steps += 1
        if now - self._round_began < self._seconds / (_ROUNDS + 1):
            return False
        self._rates.append(self._steps / (now - self._round_began))
        self._steps, self._round_began = 0, now
        is_late = now - self._created > self._first_step + self._seconds
        return len(self._rates) > (_FEWEST_ROUNDS if is_late else _ROUNDS)

    def reading(self) -> Facts:
        rates = self._rates[1:]
        typical = statistics.median(rates)
        return {
            "steps_per_second": typical,
            "steps_per_second_low": min(rates),
            "steps_per_second_high": max(rates),
            "compile_seconds": max(self._first_step - 1 / typical, 0.0),
            "other_cpu_share": self._crowding.share(),
        }
