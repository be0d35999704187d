"""What an eager training step spends on dispatching operations, and what inside their kernels."""

import sys
from _thread import get_ident
from typing import Any, Dict, List, Optional

from . import eager_ops, precision
from .frames import user_line
from .patching import Call, Hook
from .recorder import Subject, recorder

_FIRST_MEASURED = 3  # earlier steps make variables and kernels
_GRADIENTS_IN_SAMPLE = 2  # so that both halves of a GAN's step are in it
_MOST_OPERATIONS = 20000
# CPU seconds. What an operation takes beyond the first is its kernel, and what Python takes
# beyond the second before the next operation is other work, which a tf.function would not save.
_LAUNCH, _PREPARATION = 0.00002, 0.0005

_switches: Dict[str, Optional[str]] = {}  # the lines that turned eager execution on


class Dispatch(Subject):
    """Samples are taken at ever longer intervals. Each is scaled to one gradient."""

    key = "eager"

    def __init__(self) -> None:
        self._gradients = 0
        self._due = _FIRST_MEASURED
        self._samples: List[Dict[str, Any]] = []
        self._open: Dict[str, float] = {}
        self._last_end = 0.0
        self._thread = 0
        self._disturbed = False  # by the tracing of allocations
        self._facts: Dict[str, Any] = {}

    def gradient_taken(self) -> None:
        self._gradients += 1
        if self._gradients == self._due:
            self._begin_sample()
        elif self._gradients == self._due + _GRADIENTS_IN_SAMPLE:
            self._end_sample()

    def summary(self) -> Any:
        samples = sorted(self._samples, key=lambda sample: sample["dispatch"])
        if not samples:
            return None
        return dict(samples[(len(samples) - 1) // 2], gradients=self._gradients, **self._facts)

    def _begin_sample(self) -> None:
        self._facts, self._disturbed = _reason(), False
        self._open = {"operations": 0, "dispatch": 0.0, "kernels": 0.0}
        self._thread, self._last_end = get_ident(), eager_ops.thread_time()
        eager_ops.listen(self._operation_ran)

    def _end_sample(self) -> None:
        eager_ops.stop_listening(self._operation_ran)
        if self._disturbed:
            self._due = self._gradients + _FIRST_MEASURED
            return
        self._samples.append({key: n / _GRADIENTS_IN_SAMPLE for key, n in self._open.items()})
        self._due = 3 * self._gradients

    def _operation_ran(self, name: str, result: Any, began: float, ended: float) -> None:
        if get_ident() != self._thread:
            return
        sample, launch = self._open, min(ended - began, _LAUNCH)
        self._disturbed = self._disturbed or not eager_ops.has_one_listener()
        sample["operations"] += 1
        sample["dispatch"] += min(began - self._last_end, _PREPARATION) + launch
        sample["kernels"] += ended - began - launch
        if name in precision.KINDS:
            precision.note_eager_kernel(name, result, ended - began - launch, self._gradients)
        if sample["operations"] >= _MOST_OPERATIONS:
            eager_ops.stop_listening(self._operation_ran)
        self._last_end = eager_ops.thread_time()


def hook_eager_switch(hook: Hook, module: Any) -> None:
    def switched(call: Call) -> None:
        _switches["run_functions_eagerly"] = user_line()

    for name in ("run_functions_eagerly", "experimental_run_functions_eagerly"):
        if hasattr(module, name):
            hook.observe(module, name, after=switched)


def note_compile(arguments: Dict[str, Any]) -> None:
    if arguments.get("run_eagerly"):
        _switches["run_eagerly"] = recorder().keras_line


def _reason() -> Dict[str, Any]:
    config = sys.modules["tensorflow"].config
    if getattr(config, "functions_run_eagerly", bool)():
        switch = "run_functions_eagerly"
    elif recorder().keras_depth:
        switch = "run_eagerly"
    else:
        return {"line": user_line()}
    return {"switch": switch, "line": _switches.get(switch) or recorder().keras_line or user_line()}
