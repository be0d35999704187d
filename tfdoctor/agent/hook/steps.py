"""The steps of a program that has its own training loop."""

import threading
from typing import Any

from . import threads
from .models import Models
from .patching import Call, Hook
from .recorder import recorder


class _Thread(threading.local):
    function_depth = 0  # calls of a tf.function that are under way
    trace_depth = 0
    traced_gradient = False
    traced_graph: Any = None


this_thread = _Thread()
_graph_has_gradients = False


def count_step(training: bool, count: int = 1) -> None:
    state = recorder()
    state.subject(threads.Threads)
    state.step(training, count)


def count_own_step(training: bool) -> None:
    """Keras counts its own steps, and a step inside a tf.function is part of that call."""
    if not (recorder().keras_depth or this_thread.function_depth or this_thread.trace_depth):
        count_step(training)


def hook_sessions(hook: Hook, module: Any) -> None:
    hook.observe(module.BaseSession, "__init__", after=_session_opened)
    hook.observe(module.BaseSession, "run", after=lambda _: count_own_step(_graph_has_gradients))


def hook_symbolic_gradients(hook: Hook, module: Any) -> None:
    hook.observe(module, "_GradientsHelper", before=_gradient_is_built)


def hook_tapes(hook: Hook, module: Any) -> None:
    def gradient_taken(call: Call) -> None:
        if module.context.executing_eagerly():
            this_thread.traced_gradient = True  # under run_functions_eagerly
            count_own_step(True)
        else:
            _gradient_is_built(call)

    hook.observe(module.GradientTape, "gradient", after=gradient_taken)


def _gradient_is_built(call: Call) -> None:
    global _graph_has_gradients
    _graph_has_gradients = this_thread.traced_gradient = True


def _session_opened(call: Call) -> None:
    config = call.argument(3, "config")
    threads.note_pool_size(getattr(config, "intra_op_parallelism_threads", 0))
    if not (recorder().keras_depth or call.error):
        recorder().subject(Models).add(call.args[0].graph)
