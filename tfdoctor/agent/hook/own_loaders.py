"""Finds a generator or a Sequence that a custom loop reads by itself, unknown to TensorFlow.

No call can be wrapped for that. So when the program's own Python takes long, a thread looks at its
stack for a few seconds. A profiler would be exact, but would displace the program's own.
"""

import _thread
import sys
import time
from typing import Any, Dict, Optional, Set

from .frames import user_frames
from .recorder import Subject
from .stopwatch import COMPUTE, PYTHON, stopwatch

_GENERATOR = 0x20  # inspect.CO_GENERATOR
_FIRST_STEP = 4
_LEAST_SHARE = 0.1  # of the time in steps
_PAUSE = 0.023
_ENOUGH_LOOKS, _MOST_WAKES = 80, 800


class OwnLoaders(Subject):
    key = "own_loader"

    def __init__(self) -> None:
        self._looks = 0
        self._due = _FIRST_STEP
        self._before = (0.0, 0.0)
        self._started = False
        self._hits: Dict[Any, int] = {}

    def step(self, steps: int) -> None:
        if steps < self._due or self._started:
            return
        python, compute = stopwatch.seconds_in(PYTHON), stopwatch.seconds_in(COMPUTE)
        own, in_steps = python - self._before[0], compute - self._before[1]
        if self._due > _FIRST_STEP and own > max(in_steps * _LEAST_SHARE, 0.001 * steps):
            self._started = True
            around_step = {frame.f_code for frame in user_frames(sys._getframe())}
            _thread.start_new_thread(self._look, (_thread.get_ident(), around_step))
        self._before, self._due = (python, compute), 2 * steps

    def summary(self) -> Any:
        hits = dict(self._hits)
        if not hits:
            return None
        code = max(hits, key=hits.__getitem__)
        line = f"{code.co_filename}:{code.co_firstlineno}"
        return {"name": code.co_name, "line": line, "hits": sum(hits.values()), "of": self._looks}

    def _look(self, thread: int, around_step: Set[Any]) -> None:
        for _ in range(_MOST_WAKES):
            time.sleep(_PAUSE)
            if stopwatch.phase == PYTHON:
                code = _loader(thread, around_step)
                self._looks += 1
                if code:
                    self._hits[code] = self._hits.get(code, 0) + 1
                if self._looks >= _ENOUGH_LOOKS:
                    return


def _loader(thread: int, around_step: Set[Any]) -> Optional[Any]:
    """A generator that runs the steps itself, or that sums something up, loads nothing."""
    for frame in user_frames(sys._current_frames().get(thread)):
        code = frame.f_code
        yields = code.co_flags & _GENERATOR and code.co_name != "<genexpr>"
        if (yields or code.co_name in ("__getitem__", "__next__")) and code not in around_step:
            return code
    return None
