"""The memory of models that may be waiting for Python's garbage collector.

A dropped model refers to itself, so it stays until the next full collection, which can be many
trials away. That looks like a leak. Forcing a collection would run the program's finalizers early.
"""

import gc
import weakref
from typing import Any, List, Optional

from ..shared.memory import Heap, pooled_tensor_bytes
from .recorder import Subject, recorder

_MOST_MODELS = 1000


class _Model:
    def __init__(self, model: Any) -> None:
        self.reference = weakref.ref(model)
        self.cost = 0  # the heap's growth up to the end of its first epoch
        self.collections: Optional[int] = None  # when it was due to be dropped

    def may_be_garbage(self) -> bool:
        """One that has outlived a full collection is kept by the program."""
        return self.reference() is not None and self.collections in (None, _full_collections())


class Models(Subject):
    """Keras models that were trained, and the graphs of sessions."""

    key = "uncollected"

    def __init__(self) -> None:
        self._models: List[_Model] = []
        self._heap = Heap()
        self._level: Optional[int] = None
        self._usual_cost = 0
        self._in_first_epoch = False

    def add(self, model: Any) -> None:
        recorder().rebuilds += 1
        if any(each.reference() is model for each in self._models):
            return
        last_cost = self._models[-1].cost if self._models else 0
        # The one just before may still be held, by a `history` for example.
        for each in self._models[:-1]:
            if each.collections is None:
                each.collections = _full_collections()
        waiting = [each for each in self._models[-_MOST_MODELS:] if each.may_be_garbage()]
        self._models = [*waiting, _Model(model)]
        self._usual_cost, self._in_first_epoch = last_cost, True
        self._charge()

    def end_epoch(self) -> None:
        if self._in_first_epoch:
            self._charge()
            self._in_first_epoch = False

    def end_fit(self) -> None:
        """What later epochs have added is no model's cost, and may be a leak."""
        self._growth()

    def summary(self) -> Any:
        waiting = [each for each in self._models if each.may_be_garbage()]
        return sum(each.cost for each in waiting) if len(waiting) > 2 and gc.isenabled() else 0

    def _charge(self) -> None:
        growth = self._growth()
        self._models[-1].cost += growth if growth >= 0 else self._usual_cost  # a collection hid it

    def _growth(self) -> int:
        before, self._level = self._level, (self._heap.in_use() or 0) + (pooled_tensor_bytes() or 0)
        return 0 if before is None else self._level - before


def _full_collections() -> int:
    return int(gc.get_stats()[-1]["collections"])
