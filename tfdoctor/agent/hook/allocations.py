"""Which lines allocate what stays, traced for a few steps once the heap has been seen to grow."""

import _thread
import os
import sys
import time
import weakref
from typing import Any, Dict, List, Optional, Tuple

from . import eager_ops
from .frames import is_users, place, user_frames
from .patching import Hook
from .recorder import Subject, recorder
from .tracer import tracer

HOOK = Hook("allocations")
_LEAST_GROWTH = 8 << 20
_RISES = 3  # in a row, which a single load does not make
_STEPS = 3
_SHARE_OF_TIME = 0.005  # for which more steps are traced, while nothing has stayed
_ENOUGH = 256 << 10
_HERE = os.path.dirname(__file__)
_MOST_TRIES = 3
_LONGEST = 5.0  # seconds, unless the steps are slow

Stack = Tuple[str, ...]  # the user's lines, innermost first


class _Curve:
    """Says when the heap has kept rising, and asks for more each time."""

    def __init__(self) -> None:
        self._levels: List[int] = []
        self._tries = 0

    def is_rising(self, level: int) -> bool:
        levels = self._levels
        while levels and levels[-1] >= level:
            levels.pop()
        levels.append(level)
        del levels[2:-_RISES]
        if self._tries >= _MOST_TRIES or len(levels) <= _RISES:
            return False
        return level - levels[1] >= _LEAST_GROWTH << 2 * self._tries  # the first rise is warm-up

    def tried(self) -> None:
        self._tries += 1
        self._levels.clear()


class Allocations(Subject):
    key = "allocations"

    def __init__(self) -> None:
        self._began = time.monotonic()
        self._curves: Dict[Tuple[str, bool], _Curve] = {}
        self._wanted_epoch = False
        self._trace: Optional[_Trace] = None
        self._found: List[Dict[str, Any]] = []
        self.in_steps: Optional[str] = None  # the kind of steps that are being traced
        self._steps = 0

    def note_level(self, mark: str, level: int) -> None:
        curve = self._curves.setdefault((mark, bool(recorder().training_steps)), _Curve())
        if self._trace or not curve.is_rising(level):
            return
        curve.tried()
        if mark == "epoch":
            self._wanted_epoch = True
        else:
            usual_step = (time.monotonic() - self._began) / recorder().steps
            self._trace = _Trace.start(max(_LONGEST, 10 * _STEPS * usual_step))
            self.in_steps, self._steps = mark if self._trace else None, -1

    def step(self) -> None:
        """The first step only replaces the values that every step has."""
        trace, mark = self._trace, self.in_steps
        if not (trace and mark):
            return
        self._steps += 1
        if not self._steps:
            trace.set_baseline()
        elif self._steps >= _STEPS or not trace.is_running:
            allowed = (trace.began - self._began) * _SHARE_OF_TIME
            if time.monotonic() - trace.began > allowed or trace.growth() >= _ENOUGH:
                self._finish(mark, self._steps)

    def callbacks_begin(self) -> None:
        """At the end of an epoch."""
        self.abandon()
        if self._wanted_epoch:
            self._wanted_epoch, self._trace = False, _Trace.start(_LONGEST)

    def callbacks_end(self) -> None:
        self._finish("epoch", 1)

    def abandon(self) -> None:
        if self.in_steps:
            self._finish(self.in_steps, self._steps)

    def finish(self) -> None:
        self.abandon()

    def summary(self) -> Any:
        return list(self._found)

    def _finish(self, mark: str, count: int) -> None:
        trace, self._trace, self.in_steps = self._trace, None, None
        kept = trace.finish() if trace else {}
        if kept and count > 0:
            stack = max(kept, key=kept.__getitem__)
            found = {"mark": mark, "lines": stack, "size": kept[stack] // count}
            self._found.append(dict(found, in_training=bool(recorder().training_steps)))


class _Trace:
    """tracemalloc sees Python's objects and NumPy's arrays. Tensors are followed beside it."""

    def __init__(self, module: Any) -> None:
        self.began = time.monotonic()
        self.is_running = True
        self._tracer = module
        self._tensors: List[Tuple[Any, int, Stack]] = []
        self._baseline: Dict[Stack, int] = {}
        self._level = 0

    @classmethod
    def start(cls, longest: float) -> "Optional[_Trace]":
        if not tracer.turn_on():
            return None
        trace = cls(tracer.module)
        eager_ops.listen(trace._operation_ran)
        _thread.start_new_thread(trace._stop_later, (longest,))  # in case no further step comes
        return trace

    def set_baseline(self) -> None:
        self._baseline, self._level = self._alive(), self.growth()

    def growth(self) -> int:
        tensors = sum(size for tensor, size, _ in self._tensors if tensor() is not None)
        return int(self._tracer.get_traced_memory()[0]) + tensors - self._level

    def finish(self) -> Dict[Stack, int]:
        alive = self._alive() if self.is_running and tracer.module else {}
        self.stop()
        return {stack: size - self._baseline.get(stack, 0) for stack, size in alive.items()}

    def stop(self) -> None:
        if self.is_running:
            self.is_running = False
            tracer.turn_off()
            eager_ops.stop_listening(self._operation_ran)
            self._tensors = []

    def _stop_later(self, longest: float) -> None:
        while self.is_running and time.monotonic() < self.began + longest:
            time.sleep(0.2)
        self.stop()

    def _alive(self) -> Dict[Stack, int]:
        by_frames: Dict[Any, int] = {}
        for trace in self._tracer._get_traces():
            by_frames[trace[2]] = by_frames.get(trace[2], 0) + trace[1]
        sizes = [(size, stack) for tensor, size, stack in self._tensors if tensor() is not None]
        for frames, size in by_frames.items():
            if not frames[0][0].startswith(_HERE):
                sizes.append((size, tuple(f"{file}:{n}" for file, n in frames if is_users(file))))
        alive: Dict[Stack, int] = {}
        for size, stack in sizes:
            if stack:
                alive[stack] = alive.get(stack, 0) + size
        return alive

    def _operation_ran(self, name: str, result: Any, began: float, ended: float) -> None:
        for tensor in result if isinstance(result, (list, tuple)) else [result]:
            if tensor is not None and tensor._num_elements() >= 256 and "CPU" in tensor.device:
                stack = tuple(map(place, user_frames(sys._getframe())))
                size = tensor._num_elements() * tensor.dtype.size
                self._tensors.append((weakref.ref(tensor), size, stack))
