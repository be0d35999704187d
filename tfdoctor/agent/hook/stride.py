"""Lets most steps of a fast loop pass with the least work, to be counted later in one go.

A step empties the CPU's caches, so each function that the hook calls costs some microseconds.
"""

from _thread import get_ident
from time import monotonic, process_time
from typing import Any, Callable, List, Optional, Set, Tuple

_SECONDS = 0.2  # between two steps that get the hook's full attention
_LONGEST = 125  # a stride's losses must fit among those that are kept
_MOST_STRETCH = 5


class Stride:
    def __init__(self) -> None:
        self.restart()

    def restart(self) -> None:
        self.left = 0  # steps that may still pass
        self.results: List[Any] = []  # one for each step that has passed
        self.keeps_results = False
        self.functions: Set[int] = set()  # the ids of the tf.functions whose calls may pass
        self.batch_end: Optional[str] = None  # or the method of Keras's callbacks that may
        self.method: Optional[Tuple[str, int]] = None  # or another method, and its object's id
        self.ignores_calls = False  # of any tf.function, because Keras counts the steps
        self.calling = False  # such a call, or one that passes, is under way
        self.passed = 0
        self._count: Callable[[List[Any]], None] = list.clear
        self._thread = 0
        self._last = (0, 0.0, 0.0)

    def begin(self, steps: int, count: Callable[[List[Any]], None], keeps_results: bool) -> None:
        """After step number `steps`. Early strides are short, so that a short run has a curve."""
        now = (steps, monotonic(), process_time())
        done, wall, cpu = (later - earlier for later, earlier in zip(now, self._last))
        # Steps that are slow only because the machine is busy have no more CPU time to spare.
        rate = done / max(min(wall, cpu), wall / _MOST_STRETCH, 1e-6)
        self._last, self._thread = now, get_ident()
        self._count, self.keeps_results, self.method = count, keeps_results, None
        self.left = min(int(rate * _SECONDS), steps // 8, _LONGEST)

    def let_pass(self, result: Any) -> None:
        self.left = self.left and self.left - 1
        self.results.append(result if self.keeps_results else None)

    def count_passed(self, from_any_thread: bool = False) -> None:
        if from_any_thread or get_ident() == self._thread:
            results, self.results = self.results, []
            self.passed += len(results)
            self._count(results)


stride = Stride()
