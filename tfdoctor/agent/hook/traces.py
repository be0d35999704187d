"""Calls of a tf.function, and those among them that had to trace it again."""

import functools
import weakref
from _thread import get_ident
from time import process_time
from typing import Any, Callable, Dict, List, MutableSet, Optional, Tuple

from . import losses, precision, predictions
from .frames import user_line
from .loss_values import is_small, note_outputs, this_trace
from .patching import Call, Hook, hide_own_frame
from .recorder import Subject, recorder
from .repeat_counter import MOST_KEPT, Recurrence, most_frequent
from .steps import begin_stride, count_own_step, this_thread
from .stopwatch import COMPUTE, STARTUP, stopwatch
from .stride import stride

_MOST_ARGUMENTS = 32
Arguments = Dict[str, Tuple[str, str]]  # label: what kind of thing it is, and its value or shape


class _Traced:
    """The last trace of one piece of code from one line."""

    def __init__(self, line: Optional[str]) -> None:
        self.again = Recurrence(line)
        self.variables: Optional[List[Any]] = None
        self.function: Any = None
        self.arguments: Arguments = {}


class Traces(Subject):
    key = "traces"

    def __init__(self) -> None:
        self.by_place: Dict[Any, _Traced] = {}
        self.passing_kind = (False, False)  # whether they train, and give small results
        self.training: MutableSet[Any] = weakref.WeakSet()

    def summary(self) -> Any:
        return most_frequent(traced.again for traced in list(self.by_place.values()))


def hook_calls(hook: Hook, module: Any) -> None:
    ends = functools.partial(_call_ends, module.context.executing_eagerly)

    def with_a_short_way(original: Any) -> Any:
        observed = hook.observing(original, _call_begins, ends, COMPUTE)

        def call(*args: Any, **kwargs: Any) -> Any:
            is_step = stride.left and id(args[0]) in stride.functions
            may_pass = is_step or stride.ignores_calls or (stride.left and stride.batch_end)
            is_outermost = not stride.calling and stopwatch.phase != STARTUP
            passes = may_pass and is_outermost and get_ident() == stopwatch.owner
            previous = stopwatch.enter(COMPUTE) if passes and is_step else None
            if passes:
                stride.calling = True
            result = failure = None
            try:
                result = (original if passes else observed)(*args, **kwargs)
                return result
            except BaseException as error:
                failure = type(error)
                hide_own_frame(error)
                raise
            finally:
                if passes and not stride.calling:  # a trace has taken it over
                    traced = Call(args, kwargs)
                    traced.result, traced.error = result, failure
                    hook.notify(ends, traced)
                elif passes:
                    stride.calling = False
                    if is_step and stride.left and not failure:
                        stride.let_pass(result)
                if previous is not None:
                    stopwatch.switch(previous)

        return call

    hook.replace(module.Function, "__call__", with_a_short_way)


def hook_traces(hook: Hook, module: Any) -> None:
    hook.observe(module, "func_graph_from_py_func", _trace_begins, _trace_ends)


def _call_begins(call: Call) -> None:
    this_thread.function_depth += 1
    if this_thread.function_depth == 1:
        this_thread.traced_gradient = False
        this_thread.traced_graph = None
        if predictions.this_call.began is not None or recorder().has_other_types:
            call.note = process_time()


def _call_ends(executing_eagerly: Callable[[], bool], call: Call) -> None:
    this_thread.function_depth -= 1
    graph, function = this_thread.traced_graph, call.args[0]
    if this_thread.function_depth:
        return
    this_thread.traced_graph = None
    if this_thread.phase_before_trace is not None:  # the first run also optimizes and compiles
        stopwatch.switch(this_thread.phase_before_trace)
        this_thread.phase_before_trace = None
    cpu_seconds = 0.0 if call.note is None else process_time() - call.note
    if cpu_seconds:
        predictions.this_call.in_model += cpu_seconds
    state = recorder()
    if state.keras_depth and graph is None and not cpu_seconds:
        return  # Keras counts its own steps
    if call.error or not executing_eagerly():
        return  # while a graph is being built, a call only adds to it
    traces = state.subject(Traces)
    if this_thread.traced_gradient:
        traces.training.add(function)
    if graph is not None:
        _count_trace(traces, call, graph)
        precision.note_traced(function)
        losses.HOOK.notify(note_outputs, graph.structured_outputs)
        this_trace.targets = []
    elif state.has_other_types:
        state.subject(precision.Precision).note_call(
            function, cpu_seconds, function in traces.training
        )
    training, ran_eagerly = function in traces.training, this_thread.traced_gradient
    if count_own_step(training, call.result) and graph is None and not ran_eagerly:
        kind = (training, is_small(call.result))
        if kind != traces.passing_kind or stride.batch_end or len(stride.functions) >= MOST_KEPT:
            traces.passing_kind, stride.batch_end, stride.functions = kind, None, set()
        stride.functions.add(id(function))
        begin_stride(training, call.result)


def _trace_begins(call: Call) -> None:
    if stride.calling and get_ident() == stopwatch.owner:
        stride.calling, stride.left = False, 0
        _call_begins(Call((), {}))
    this_thread.trace_depth += 1
    previous = stopwatch.enter(STARTUP)
    if not this_thread.function_depth:
        call.note = previous
    elif this_thread.trace_depth == 1:
        precision.tally.clear()
        this_trace.targets = []
        if previous is not None:
            this_thread.phase_before_trace = previous


def _trace_ends(call: Call) -> None:
    this_thread.trace_depth -= 1
    if call.note is not None:
        stopwatch.switch(call.note)
    if not this_thread.trace_depth and this_thread.function_depth:
        this_thread.traced_graph = call.result


def _count_trace(traces: Traces, call: Call, graph: Any) -> None:
    import inspect

    function = call.args[0]
    source = inspect.unwrap(function.python_function)
    name = str(getattr(source, "__name__", None) or graph.name)
    line = user_line() or recorder().keras_line
    place = (getattr(source, "__code__", name), line)
    if place not in traces.by_place and len(traces.by_place) >= MOST_KEPT:
        del traces.by_place[next(iter(traces.by_place))]
    traced = traces.by_place.setdefault(place, _Traced(line))
    variables, arguments = list(graph.variables), _arguments(call, source)
    # A new model needs a new trace. Only one for the very same variables is wasted.
    if traced.variables is not None and _same(traced.variables, variables):
        details = _difference(traced.arguments, arguments)
        if traced.function() is not function:
            details = {"cause": "function"}
        traced.again.details = dict(details, function=name)
    else:
        traced.again = Recurrence(line)
    traced.again.add()
    traced.variables = [weakref.ref(variable) for variable in variables]
    traced.function, traced.arguments = weakref.ref(function), arguments


def _same(before: List[Any], now: List[Any]) -> bool:
    return {id(reference()) for reference in before} == {id(variable) for variable in now}


def _arguments(call: Call, source: Any) -> Arguments:
    code = getattr(source, "__code__", None)
    names = (
        [name for name in code.co_varnames[: code.co_argcount] if name != "self"] if code else []
    )
    found = {}
    for index, value in enumerate(call.args[1:_MOST_ARGUMENTS]):
        found[names[index] if index < len(names) else f"number {index + 1}"] = _describe(value)
    found.update((name, _describe(value)) for name, value in call.kwargs.items())
    return found


def _describe(value: Any) -> Tuple[str, str]:
    if isinstance(value, (bool, int, float, str)):
        return "value", repr(value)[:40]
    if hasattr(value, "shape"):
        return "shape", str(value.shape)[:60]
    if isinstance(value, (list, tuple, dict)):
        items = list(value.values() if isinstance(value, dict) else value)[:_MOST_ARGUMENTS]
        parts = [_describe(item) for item in items]
        kind = "shape" if any(kind == "shape" for kind, _ in parts) else "value"
        return kind, "[{}]".format(", ".join(text for _, text in parts))[:80]
    return "object", f"{type(value).__name__} at {id(value):#x}"


def _difference(before: Arguments, now: Arguments) -> Dict[str, Any]:
    for name, (kind, text) in now.items():
        if name in before and before[name][1] != text:
            return {"cause": kind, "argument": name, "change": f"{before[name][1]} to {text}"}
    return {}
