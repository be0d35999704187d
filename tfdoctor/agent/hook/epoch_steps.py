"""Whether Keras got the steps that it was asked for. Its own warning does not always tell."""

import weakref
from typing import Any, Callable, Dict, Optional

from .recorder import Subject, recorder


class Passes(Subject):
    key = "passes"

    def __init__(self) -> None:
        self._asked: Optional[int] = None
        self._done = 0
        self._group = 1  # steps for each call of the callbacks
        self._model: Callable[[], Any] = lambda: None
        self._updates_before: Optional[int] = None
        self._facts: Dict[str, Any] = {"all_counted": True}

    def note_call(self, model: Any, arguments: Dict[str, Any]) -> None:
        """Of fit, evaluate or predict. Only the steps of training are counted."""
        if arguments.get("steps") or arguments.get("validation_steps"):
            self._facts["all_counted"] = False
        asked = arguments.get("steps_per_epoch")
        self._asked, self._done = int(asked) if asked else None, 0
        group = getattr(model, "steps_per_execution", 1)
        self._group = group if isinstance(group, int) and group > 1 else 1
        self._model = weakref.ref(model)
        self._updates_before = self._updates()

    def note_batch(self, index: Any) -> int:
        """Counts new steps. Keras 3.0 to 3.10 pass a group's first step, and others its last."""
        before = self._done
        reached = index if isinstance(index, int) else before
        self._done = reached - reached % self._group + self._group
        return max(1, self._done - before)

    @property
    def has_single_steps(self) -> bool:
        return self._group == 1

    def add_steps(self, count: int) -> None:
        self._done += count

    def end_epoch(self) -> None:
        before, updates = self._updates_before, self._updates()
        # Only the optimizer knows how far the last group got, and only if it updates at each step.
        if before is not None and updates and abs(updates - before - self._done) < self._group:
            self._done = updates - before
        if self._asked and self._done < self._asked:
            short = {"done": self._done, "asked": self._asked, "line": recorder().keras_line}
            self._facts.setdefault("short_epoch", short)
        self._done, self._updates_before = 0, updates

    def summary(self) -> Any:
        return dict(self._facts)

    def _updates(self) -> Optional[int]:
        if self._group == 1 or not self._asked:
            return None
        counter = getattr(getattr(self._model(), "optimizer", None), "iterations", None)
        return None if counter is None else int(counter.numpy())
