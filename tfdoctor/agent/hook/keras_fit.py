"""Keras: its calls, batches and epochs."""

import functools
import weakref
from typing import Any, Dict, MutableSet, Optional

from . import batches, dispatch, losses, pipelines, predictions
from .allocations import HOOK as ALLOCATIONS
from .allocations import Allocations
from .epoch_steps import Passes
from .frames import is_users, user_line
from .loss_values import is_eager_tensor, loss_in
from .models import Models
from .patching import Call, Hook, hide_own_frame
from .recorder import Subject, recorder
from .steps import begin_stride, count_step, let_repeat, observe_repeated_step
from .stopwatch import CALLBACKS, COMPUTE, PYTHON, stopwatch
from .stride import stride

_FITS = ("fit", "fit_generator")
_ONE_STEP = ("evaluate", "predict", "train_on_batch", "test_on_batch", "predict_on_batch")
_REPEATED = ("train_on_batch", "predict_on_batch")
# Versions end a training batch through different methods, which may call each other.
_BATCH_ENDS = ("on_train_batch_end", "_call_batch_hook", "on_batch_end")
_AT_EACH_STEP = {
    "on_train_batch_begin": ("on_train_batch_begin", "on_batch_begin"),
    "on_test_batch_begin": ("on_test_batch_begin",),
    "on_test_batch_end": ("on_test_batch_end",),
}
_INPUT = Hook("datasets")


class LastFit(Subject):
    key = "fit"

    def __init__(self) -> None:
        self.facts: Dict[str, Any] = {}
        self.models: MutableSet[Any] = weakref.WeakSet()
        self.batch_end: Optional[str] = None
        self.uses_multiprocessing = False

    def summary(self) -> Any:
        return self.facts or None


def hook_models(hook: Hook, module: Any) -> None:
    names = ("TensorFlowTrainer", "Trainer", "Model")
    model = next(vars(module)[name] for name in names if name in vars(module))
    if not hasattr(model, "fit"):
        raise AttributeError("fit")
    for name in (*_FITS, *_ONE_STEP, "compile"):
        if hasattr(model, name):
            begins = functools.partial(_call_begins, name, getattr(model, name))
            ends = functools.partial(_call_ends, name)
            if name in _REPEATED:
                observe_repeated_step(hook, model, name, begins, ends)
            else:
                hook.observe(model, name, begins, ends, PYTHON if name == "compile" else COMPUTE)


def hook_callbacks(hook: Hook, module: Any) -> None:
    callbacks = module.CallbackList
    hook.observe(callbacks, "on_epoch_end", _last_callbacks_begin, _epoch_ends, CALLBACKS)
    hook.observe(
        callbacks, "on_train_begin", functools.partial(_training_begins, hook), phase=CALLBACKS
    )
    for name in ("on_epoch_begin", "on_train_end"):
        hook.charge(callbacks, name, CALLBACKS)
    for name in _BATCH_ENDS:
        if hasattr(callbacks, name):
            hook.replace(callbacks, name, functools.partial(_counting_batches, hook, name))
    if hasattr(callbacks, "on_test_begin"):
        batches.HOOK.observe(callbacks, "on_test_begin", after=batches.validation_begins)
        batches.HOOK.observe(callbacks, "on_test_end", before=batches.validation_ends)


def _call_begins(name: str, method: Any, call: Call) -> None:
    state = recorder()
    state.keras_depth += 1
    if name == "predict":
        predictions.begin(batches.leading_length(call.argument(1, "x")))
    _end_stride()
    if state.keras_depth > 1:
        return
    state.keras_line = user_line()
    if name == "compile":
        dispatch.note_compile(_bind(method, call))
    if name.endswith("_on_batch"):
        is_training = name == "train_on_batch"
        batches.HOOK.notify(lambda _: batches.own_batch_begins(call, is_training), call)
    if name not in (*_FITS, "evaluate", "predict"):
        return
    arguments = _bind(method, call)
    state.subject(Passes).note_call(call.args[0], arguments)
    _INPUT.notify(functools.partial(pipelines.note_sources, name, arguments), call)
    if name != "predict":
        batches.HOOK.notify(functools.partial(batches.note_sources, name, arguments), call)
    if name in _FITS:
        _note_fit(call.args[0], arguments)


def _call_ends(name: str, call: Call) -> None:
    state = recorder()
    state.keras_depth = max(0, state.keras_depth - 1)
    if name == "predict":
        predictions.end(user_line(), failed=bool(call.error))
    _end_stride()
    if state.keras_depth:
        return
    state.keras_line = None
    batches.HOOK.notify(batches.own_batch_ends, call)
    if name in _ONE_STEP and not call.error:
        count_step(name == "train_on_batch", 1, call.result)
        if name in _REPEATED and not state.has_other_types:
            let_repeat(name, call, name == "train_on_batch", call.result)
    elif name in _FITS:
        state.subject(Models).end_fit()
        ALLOCATIONS.notify(Allocations.abandon, state.subject(Allocations))
        state.send()


def _end_stride() -> None:
    state, stride.left = recorder(), 0
    is_timed = state.has_other_types or predictions.this_call.began is not None
    stride.ignores_calls = bool(state.keras_depth) and not is_timed


def _bind(method: Any, call: Call) -> Dict[str, Any]:
    """Every parameter by name, with its default if it was not given."""
    import inspect

    try:
        bound = inspect.signature(method).bind(*call.args, **call.kwargs)
    except TypeError:
        return {}  # the call itself is about to fail
    bound.apply_defaults()
    return dict(bound.arguments)


def _note_fit(model: Any, arguments: Dict[str, Any]) -> None:
    state = recorder()
    fit = state.subject(LastFit)
    fit.facts = {
        "line": state.keras_line,
        "many_epochs": bool(arguments.get("epochs", 1) != 1),
        "whole_passes": arguments.get("steps_per_epoch") is None,
    }
    fit.uses_multiprocessing = bool(arguments.get("use_multiprocessing"))
    fit.batch_end = None
    if model not in fit.models:
        fit.models.add(model)
        state.subject(Models).add(model)


def _last_callbacks_begin(call: Call) -> None:
    _end_stride()
    state = recorder()
    loss = loss_in(call.argument(2, "logs"))
    if loss is not None and not is_eager_tensor(loss):  # Keras has read it
        losses.HOOK.notify(state.subject(losses.Losses).settle, float(loss))
    ALLOCATIONS.notify(Allocations.callbacks_begin, state.subject(Allocations))


def _epoch_ends(call: Call) -> None:
    traced = recorder().subject(Allocations)
    ALLOCATIONS.notify(Allocations.callbacks_end, traced)
    pipelines.epoch_ends()
    recorder().subject(Passes).end_epoch()
    recorder().subject(Models).end_epoch()
    if recorder().epoch():
        ALLOCATIONS.notify(functools.partial(traced.note_level, "epoch"), recorder().level)


def _training_begins(hook: Hook, call: Call) -> None:
    """These come at each step, so they are timed only if one of the user's callbacks has them."""
    callbacks = call.args[0]
    for name, aliases in _AT_EACH_STEP.items():
        methods = (getattr(each, alias, None) for each in callbacks.callbacks for alias in aliases)
        codes = filter(None, (getattr(method, "__code__", None) for method in methods))
        if hasattr(callbacks, name) and any(is_users(code.co_filename) for code in codes):
            hook.charge(type(callbacks), name, CALLBACKS)


def _counting_batches(hook: Hook, name: str, original: Any) -> Any:
    listener, position = functools.partial(_batch_ends, name), _logs_position(name)

    def batch_ends(*args: Any, **kwargs: Any) -> Any:
        is_training = name != "_call_batch_hook" or args[1:3] == ("train", "end")
        if is_training and stride.left and stride.batch_end == name:
            stride.let_pass(args[position] if len(args) > position else kwargs.get("logs"))
        elif is_training and not (stride.left and stride.batch_end):
            hook.notify(listener, Call(args, kwargs))
        previous = stopwatch.enter(CALLBACKS)
        try:
            return original(*args, **kwargs)
        except BaseException as error:
            hide_own_frame(error)
            raise
        finally:
            if previous is not None:
                stopwatch.switch(previous)

    return batch_ends


def _logs_position(name: str) -> int:
    return 4 if name == "_call_batch_hook" else 2


def _batch_ends(name: str, call: Call) -> None:
    fit, passes = recorder().subject(LastFit), recorder().subject(Passes)
    fit.batch_end = fit.batch_end or name
    if fit.batch_end == name:
        position = _logs_position(name)
        logs = call.argument(position, "logs")
        count_step(True, passes.note_batch(call.argument(position - 1, "batch")), logs)
        if passes.has_single_steps and recorder().keras_depth:
            stride.batch_end, stride.functions = name, set()
            begin_stride(True, logs, passes.add_steps)
