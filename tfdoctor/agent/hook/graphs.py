"""Operations that are added to a graph after the program has begun to run it."""

import weakref
from typing import Any, Dict, MutableMapping, Optional

from . import precision
from .frames import user_line
from .patching import Call, Hook
from .recorder import Subject, recorder
from .repeat_counter import MOST_KEPT, Recurrence, most_frequent


class Graphs(Subject):
    """Counted for each graph, so that a new graph for each trial is no growth."""

    key = "operations"

    def __init__(self) -> None:
        self.growing: MutableMapping[Any, Dict[Optional[str], Recurrence]]
        self.growing = weakref.WeakKeyDictionary()

    def summary(self) -> Any:
        graphs = list(self.growing.values())
        return most_frequent(each for lines in graphs for each in list(lines.values()))


def hook_operations(hook: Hook, module: Any) -> None:
    hook.observe(module.Graph, "_create_op_helper", before=_count_operation)


def _count_operation(call: Call) -> None:
    Hook("types").notify(precision.note_operation, call.argument(1, "op"))
    state = recorder()
    if not state.steps:
        return
    lines = state.subject(Graphs).growing.setdefault(call.args[0], {})
    line = user_line() or state.keras_line
    if line not in lines:
        if len(lines) >= MOST_KEPT:
            del lines[min(lines, key=lambda other: lines[other].last)]
        lines[line] = Recurrence(line)
        lines[line].details["by_keras"] = bool(state.keras_depth) and line == state.keras_line
    lines[line].add()
