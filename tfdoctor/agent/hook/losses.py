"""When the loss stops being finite. No device is ever made to wait for that.

The latest losses are kept unread. Those in host memory are looked at now and then. Those on a GPU
are looked at only after the program has itself read one and got NaN or infinity.
"""

import math
import sys
import weakref
from collections import deque
from typing import Any, Deque, Dict, List, MutableSet, Optional, Tuple

from .frames import user_line
from .loss_values import closeness_to_loss, is_eager_tensor, loss_in
from .patching import Call, Hook, hide_own_frame
from .recorder import Subject, recorder, recorder_as_it_is

HOOK = Hook("losses")
_KEPT = 256


class Losses(Subject):
    key = "loss"

    def __init__(self) -> None:
        self._unread: Deque[Tuple[int, Any]] = deque(maxlen=_KEPT)
        self._line: Optional[str] = None
        self._last_finite = self._due = 0
        self._on_host: Optional[bool] = None
        self._streak: Optional[Dict[str, Any]] = None
        self._longest: Dict[str, Any] = {}
        self._has_steps_own = False
        self.is_known_to_be_finite = False

    def note(self, loss: Any) -> None:
        """Of the step that was just counted."""
        self._has_steps_own = True
        self._note(loss)

    def note_mean(self, mean: Any) -> None:
        """Of the latest steps. It tells less than their own losses do."""
        if not self._has_steps_own:
            self._due = 0
            self._note(mean)

    def _note(self, loss: Any) -> None:
        step = recorder().training_steps
        self._unread.append((step, loss))
        if step >= self._due:
            self._due = step + min(step, _KEPT // 2)
            self._line = recorder().keras_line or user_line()
            self._on_host = is_on_host(loss)
            if self._on_host:
                self.settle(_value(loss))
            else:
                _listen_to_reads(self)

    def keep(self, first_step: int, results: List[Any]) -> None:
        self._unread.extend(enumerate(results, first_step))

    def was_read(self, tensor: Any, array: Any) -> None:
        if self._unread and loss_in(self._unread[-1][1]) is tensor:
            self.settle(_value(array))

    def settle(self, latest: float) -> None:
        """`latest` is the value of the last loss."""
        unread, step = list(self._unread), recorder().training_steps
        self._unread.clear()
        self.is_known_to_be_finite = math.isfinite(latest)
        if self.is_known_to_be_finite:
            self._last_finite, self._streak = step, None
            return
        is_new = self._streak is None
        streak = self._streak = self._streak or self._first_of(unread, step, latest)
        streak["last"] = step
        longest = self._longest
        if not longest or step - streak["first"] >= longest["last"] - longest["first"]:
            self._longest = streak
        if is_new:
            recorder().send()

    def finish(self) -> None:
        if self._on_host and self._unread:
            self.settle(_value(self._unread[-1][1]))

    def summary(self) -> Any:
        if not (self._last_finite or self._longest):
            return None
        ongoing = self._streak is not None
        return {
            "streak": dict(self._streak or self._longest, ongoing=ongoing)
            if self._longest
            else None
        }

    def _first_of(self, unread: Any, first: int, latest: float) -> Dict[str, Any]:
        after = self._last_finite
        for step, loss in reversed(unread):
            if math.isfinite(_value(loss)):
                after = step
                break
            first = step
        return {"after": after, "first": first, "is_nan": math.isnan(latest), "line": self._line}


def hook_means(hook: Hook, module: Any) -> None:
    """Many steps return nothing, and add their loss to a metric that the program reads later."""
    of_loss: MutableSet[Any] = weakref.WeakSet()

    def updated(call: Call) -> None:
        if closeness_to_loss(call.argument(1, "values")):
            of_loss.add(call.args[0])

    def read(call: Call) -> None:
        if call.args[0] in of_loss and is_eager_tensor(call.result):
            recorder().subject(Losses).note_mean(call.result)

    hook.observe(module.Mean, "update_state", before=updated, when=_is_in_own_loop)
    hook.observe(module.Mean, "result", after=read, when=_is_in_own_loop)


def _is_in_own_loop(args: Any) -> bool:
    return not recorder_as_it_is().keras_depth


def is_on_host(loss: Any) -> bool:
    if not is_eager_tensor(loss):
        return True
    context = sys.modules["tensorflow.python.eager.context"].context()
    is_async = getattr(context, "is_async", bool)()
    return "CPU" in loss.backing_device and "localhost" in loss.backing_device and not is_async


def _value(result: Any) -> float:
    loss = loss_in(result)
    loss = result if loss is None else loss
    array = loss._numpy_internal() if is_eager_tensor(loss) else loss
    if not getattr(array, "shape", ()):
        return float(array)
    return sum(map(float, array.ravel().tolist()), 0.0)  # NumPy's own sum may print a warning


def _listen_to_reads(losses: Losses) -> None:
    def listening(original: Any) -> Any:
        def read(tensor: Any) -> Any:
            try:
                array = original(tensor)
            except BaseException as error:
                hide_own_frame(error)
                raise
            if not losses.is_known_to_be_finite or _may_not_be_finite(array):
                HOOK.notify(_tensor_was_read, (tensor, array))
            return array

        return read

    tensors = sys.modules["tensorflow.python.framework.ops"]._EagerTensorBase
    HOOK.replace(tensors, "_numpy", listening)


def _may_not_be_finite(array: Any) -> bool:
    is_number = getattr(array, "shape", None) == () and array.dtype.kind == "f"
    return is_number and not math.isfinite(array)


def _tensor_was_read(event: Any) -> None:
    recorder().subject(Losses).was_read(*event)
