"""The steps of a program that has its own loop."""

import threading
from typing import Any, Callable, List, Optional

from . import eager_ops, losses, threads
from .allocations import HOOK as ALLOCATIONS
from .allocations import Allocations
from .dispatch import Dispatch
from .loss_values import is_eager_tensor, is_small, loss_in, this_trace
from .models import Models
from .own_loaders import OwnLoaders
from .patching import Call, Hook, Listener, hide_own_frame
from .recorder import recorder, recorder_as_it_is
from .stopwatch import COMPUTE, INPUT, PYTHON, stopwatch
from .stride import stride


class _Thread(threading.local):
    function_depth = 0  # calls of a tf.function that are under way
    trace_depth = 0
    traced_gradient = False
    traced_graph: Any = None
    phase_before_trace: Optional[int] = None

    def __init__(self) -> None:
        self.phases_before_tapes: List[Optional[int]] = []


this_thread = _Thread()
_SIGNS_BEFORE_A_LOOP = 8
_graph_has_gradients = False
_steps_at_last_sign = 0


def count_step(training: bool, count: int = 1, result: Any = None) -> None:
    """The loss may be in the `result` of a training step."""
    state, stride.left = recorder(), 0
    state.subject(threads.Threads)
    allocations = state.subject(Allocations)
    # A call of the model between two training steps belongs to the first of them.
    is_between = allocations.in_steps == "step" and state.training_steps and not training
    if allocations.in_steps and not is_between:
        ALLOCATIONS.notify(Allocations.step, allocations)
    marked = state.step(training, count)
    if marked:
        ALLOCATIONS.notify(lambda level: allocations.note_level(marked, level), state.level)
    if training and result is not None:
        losses.HOOK.notify(_note_loss, result)
    if training and not state.keras_depth:
        state.subject(OwnLoaders).step(state.training_steps)
    elif not state.keras_depth:
        state.subject(OwnLoaders).model_ran()


def count_own_step(training: bool, result: Any = None) -> bool:
    """Keras counts its own steps, and a step inside a tf.function is part of that call."""
    if recorder().keras_depth or this_thread.function_depth or this_thread.trace_depth:
        return False
    count_step(training, 1, result)
    return True


def begin_stride(training: bool, result: Any, also: Callable[[int], object] = int) -> None:
    """The next steps are like the one just counted. `also` is told how many have passed."""
    state = recorder()
    in_keras = bool(state.keras_depth)

    def count(results: List[Any]) -> None:
        if training and stride.keeps_results:
            state.subject(losses.Losses).keep(state.training_steps + 1, results)
        state.count(training, len(results), in_keras)
        also(len(results))

    if not state.subject(Allocations).in_steps:
        stride.begin(state.steps, count, training and is_small(result))


def observe_repeated_step(
    hook: Hook, owner: Any, name: str, before: Optional[Listener], after: Listener
) -> None:
    """A method that is one step. After `let_repeat`, its next calls are only timed and counted."""

    def with_a_short_way(original: Any) -> Any:
        observed = hook.observing(original, before, after, COMPUTE)

        def step(*args: Any, **kwargs: Any) -> Any:
            repeats = stride.left and stride.method == (name, id(args[0]))
            previous = stopwatch.enter(COMPUTE) if repeats else None
            state = recorder_as_it_is()
            if previous is not None:  # nothing inside it is a step of its own
                state.keras_depth += 1
                stride.ignores_calls = True
            try:
                result = (observed if previous is None else original)(*args, **kwargs)
                if previous is not None:
                    stride.let_pass(result)
                return result
            except BaseException as error:
                hide_own_frame(error)
                raise
            finally:
                if previous is not None:
                    state.keras_depth -= 1
                    stride.ignores_calls = False
                    stopwatch.switch(previous)

        return step

    hook.replace(owner, name, with_a_short_way)


def let_repeat(name: str, call: Call, training: bool, result: Any = None) -> None:
    stride.batch_end, stride.functions = None, set()
    begin_stride(training, result)
    stride.method = (name, id(call.args[0]))


def a_tape_records() -> bool:
    return bool(this_thread.phases_before_tapes)


def hook_sessions(hook: Hook, module: Any) -> None:
    def ran(call: Call) -> None:
        if count_own_step(_graph_has_gradients):
            let_repeat("run", call, _graph_has_gradients)

    hook.observe(module.BaseSession, "__init__", after=_session_opened)
    observe_repeated_step(hook, module.BaseSession, "run", None, ran)


def hook_symbolic_gradients(hook: Hook, module: Any) -> None:
    hook.observe(module, "_GradientsHelper", before=_gradient_is_built)


def hook_tapes(hook: Hook, module: Any) -> None:
    def gradient_taken(call: Call) -> None:
        if module.context.executing_eagerly():
            this_thread.traced_gradient = True  # under run_functions_eagerly
            eager_ops.HOOK.notify(Dispatch.gradient_taken, recorder().subject(Dispatch))
            count_own_step(True, call.argument(1, "target"))
        else:
            _gradient_is_built(call)
            if this_thread.function_depth and not recorder().keras_depth:
                this_trace.targets.append(call.argument(1, "target"))

    hook.observe(module.GradientTape, "gradient", after=gradient_taken, phase=COMPUTE)
    hook.observe(module.GradientTape, "__enter__", after=_tape_opened)
    hook.observe(module.GradientTape, "__exit__", after=_tape_closed)


def hook_iterators(hook: Hook, module: Any) -> None:
    iterator = getattr(module, "OwnedIterator", None) or module.IteratorV2
    hook.observe(iterator, "__next__", phase=INPUT, before=_sign_of_a_step, when=_is_plain_loop)
    for name in ("get_next", "get_next_as_optional"):
        if hasattr(iterator, name):
            hook.charge(iterator, name, INPUT)


def hook_results(hook: Hook, module: Any) -> None:
    hook.observe(module._EagerTensorBase, "numpy", before=_sign_of_a_step, when=_is_plain_loop)


def hook_inference(hook: Hook, module: Any) -> None:
    def called(call: Call) -> None:
        result = call.result
        while isinstance(result, (list, tuple, dict)) and result:
            result = next(iter(result.values() if isinstance(result, dict) else result))
        if is_eager_tensor(result):  # a model that is being built gives no values
            count_own_step(False)

    hook.observe(module.Model, "__call__", after=called, phase=COMPUTE, when=_is_outermost)


def _is_outermost(args: Any) -> bool:
    return stopwatch.phase == PYTHON


def _is_plain_loop(args: Any) -> bool:
    return not stride.left and stopwatch.phase == PYTHON and not recorder().training_steps


def _sign_of_a_step(call: Call) -> None:
    """A loop of bare operations shows only by reading a batch, or a result."""
    global _steps_at_last_sign
    state = recorder()
    if state.steps == _steps_at_last_sign and threading.get_ident() == stopwatch.owner:
        state.plain_signs += 1
        if state.plain_signs > _SIGNS_BEFORE_A_LOOP:
            count_own_step(False)
    else:
        state.plain_signs = 0
    _steps_at_last_sign = state.steps


def _note_loss(result: Any) -> None:
    loss = loss_in(result)
    if loss is not None:
        recorder().subject(losses.Losses).note(loss)


def _tape_opened(call: Call) -> None:
    if not call.error:
        this_thread.phases_before_tapes.append(stopwatch.enter(COMPUTE))


def _tape_closed(call: Call) -> None:
    previous = this_thread.phases_before_tapes.pop() if a_tape_records() else None
    if previous is not None:
        stopwatch.switch(previous)


def _gradient_is_built(call: Call) -> None:
    global _graph_has_gradients
    _graph_has_gradients = this_thread.traced_gradient = True


def _session_opened(call: Call) -> None:
    config = call.argument(3, "config")
    threads.note_pool_size(getattr(config, "intra_op_parallelism_threads", 0))
    if not (recorder().keras_depth or call.error):
        recorder().subject(Models).add(call.args[0].graph)
