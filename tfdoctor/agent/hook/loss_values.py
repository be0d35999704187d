"""Which of the values that a training step gives is its loss."""

import threading
from typing import Any, Dict, List, Set

_FLOAT_TYPES = (1, 2, 14, 19)  # float32, float64, bfloat16 and float16 in TensorFlow's numbering
_LARGEST = 4096  # values, for a loss that has one for each sample
# A NaN in any input of these operations shows in their result.
_PASSING_ON = ("Identity", "Cast", "Mean", "Sum", "Mul", "RealDiv", "Add", "AddV2", "AddN", "Neg")
_MOST_SOURCES, _MOST_LAYOUTS = 64, 64

_place_of_loss: Dict[Any, Any] = {}  # by a result's length or keys


class _Trace(threading.local):
    def __init__(self) -> None:
        self.targets: List[Any] = []  # of the gradients in the function that is being traced


this_trace = _Trace()


def loss_in(result: Any) -> Any:
    """By what its trace has shown, or else by its name, or else the first small tensor."""
    if isinstance(result, dict):
        named = (key for key in result if "loss" in str(key).lower())
        key = "loss" if "loss" in result else _place_of_loss.get(tuple(result), next(named, None))
        result = result.get(key)
    elif isinstance(result, (tuple, list)) and len(result) in _place_of_loss:
        result = result[_place_of_loss[len(result)]]
    for item in result if isinstance(result, (tuple, list)) else (result,):
        if is_eager_tensor(item):
            is_small = item._num_elements() <= (_LARGEST if item is result else 1)
            if is_small and item._datatype_enum() in _FLOAT_TYPES:
                return item
        elif getattr(item, "shape", None) == () or isinstance(item, float):
            return item if type(item).__module__ in ("builtins", "numpy") else None
    return None


def note_outputs(outputs: Any) -> None:
    """Of a function that has just been traced, and that takes a gradient."""
    if not isinstance(outputs, (dict, tuple, list)) or len(_place_of_loss) >= _MOST_LAYOUTS:
        return
    values = outputs if isinstance(outputs, dict) else dict(enumerate(outputs))
    ranks = {place: closeness_to_loss(value) for place, value in values.items()}
    if any(ranks.values()):
        layout = tuple(outputs) if isinstance(outputs, dict) else len(outputs)
        _place_of_loss[layout] = max(ranks, key=ranks.__getitem__)


def closeness_to_loss(tensor: Any) -> int:
    """2 if it is made of a gradient's target, 1 if it is a part of one, and 0 otherwise."""
    if not _is_symbolic(tensor):
        return 0
    targets = [each for each in this_trace.targets if _is_symbolic(each)]
    targets = [each for each in targets if each.graph is tensor.graph]
    if any(target.name in _sources(tensor) for target in targets):
        return 2
    while tensor.op.type == "Identity":
        tensor = tensor.op.inputs[0]
    is_computed = len(tensor.op.inputs) and tensor.op.type != "ReadVariableOp"
    return int(bool(is_computed) and any(tensor.name in _sources(target) for target in targets))


def is_small(result: Any) -> bool:
    """Whether all that a step gives may be kept for a while."""
    items = result.values() if isinstance(result, dict) else result
    return loss_in(result) is not None and all(
        item._num_elements() == 1 if is_eager_tensor(item) else _is_number(item)
        for item in (items if isinstance(result, (dict, list, tuple)) else (result,))
    )


def is_eager_tensor(value: Any) -> bool:
    return type(value).__name__ == "EagerTensor"


def _is_number(value: Any) -> bool:
    return isinstance(value, (int, float)) or getattr(value, "shape", None) == ()


def _is_symbolic(value: Any) -> bool:
    return type(value).__name__ in ("Tensor", "SymbolicTensor") and hasattr(value, "graph")


def _sources(tensor: Any) -> Set[str]:
    """The names of this tensor and of those whose NaN would show in it."""
    names: Set[str] = set()
    unvisited = [tensor]
    while unvisited and len(names) < _MOST_SOURCES:
        each = unvisited.pop(0)
        names.add(each.name)
        if each.op.type in _PASSING_ON:
            unvisited += [source for source in each.op.inputs if source.name not in names]
    return names
