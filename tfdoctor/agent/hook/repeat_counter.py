"""Counts something that should happen once, but comes back between steps."""

from typing import Any, Dict, Iterable, List, Optional

from .recorder import recorder

MOST_KEPT = 500
_MOST_SENT = 8


class Recurrence:
    def __init__(self, line: Optional[str]) -> None:
        self.line = line
        self.amount = 0  # operations or traces
        self.times = 0  # the gaps between steps in which there were any
        self.amid_work = 0  # of those, the ones that followed a step with nothing new in it
        self.first = self.last = -1
        self.details: Dict[str, Any] = {}

    def add(self) -> None:
        state = recorder()
        self.amount += 1
        if state.steps == self.last:
            return
        if not self.times:
            self.first = state.steps
        self.times += 1
        self.amid_work += bool(state.keras_depth) or state.steps - self.last > 1
        self.last = state.steps


def most_frequent(recurrences: Iterable[Recurrence]) -> List[Dict[str, Any]]:
    repeated = [each for each in recurrences if each.times > 1]
    repeated.sort(key=lambda each: (each.times, each.amount), reverse=True)
    return [dict(vars(each), **each.details, details=None) for each in repeated[:_MOST_SENT]]
