"""Which hook goes into which module."""

import sys

from . import batches, children, graphs, keras_fit, steps, tensors, threads, traces, workers
from .patching import ImportWatcher

_TF = "tensorflow.python."
_KERAS_2 = (_TF + "keras.", "keras.", "keras.src.", "tf_keras.src.")


def start() -> None:
    watcher = ImportWatcher()
    when = watcher.when_loaded
    when("operations", graphs.hook_operations, _TF + "framework.ops")
    when("sessions", steps.hook_sessions, _TF + "client.session")
    when("gradients", steps.hook_symbolic_gradients, _TF + "ops.gradients_util")
    when("tapes", steps.hook_tapes, _TF + "eager.backprop")
    when(
        "functions",
        traces.hook_calls,
        _TF + "eager.def_function",
        _TF + "eager.polymorphic_function.polymorphic_function",
    )
    when("traces", traces.hook_traces, _TF + "framework.func_graph")
    when("conversions", tensors.hook_eager_conversions, _TF + "framework.constant_op")
    when("constants", tensors.hook_graph_constants, _TF + "framework.tensor_util")
    when("caches", tensors.hook_caches, _TF + "data.ops.dataset_ops")
    when(
        "models",
        keras_fit.hook_models,
        "keras.src.backend.tensorflow.trainer",
        *(root + "engine.training" for root in _KERAS_2),
        *(root + "engine.training_v1" for root in _KERAS_2),
    )
    when(
        "calls",
        batches.hook_model_calls,
        "keras.src.models.model",
        *(root + "engine.training" for root in _KERAS_2),
    )
    when(
        "epochs",
        keras_fit.hook_callbacks,
        "keras.src.callbacks.callback_list",
        "keras.callbacks.callbacks",
        *(root + "callbacks" for root in _KERAS_2),
    )
    when(
        "generators",
        batches.hook_generators,
        "keras.src.trainers.data_adapters.generator_data_adapter",
        *(root + "engine.data_adapter" for root in _KERAS_2),
    )
    when("processes", workers.hook_processes, "multiprocessing.process")
    when("subprocesses", workers.hook_subprocesses, "subprocess")
    when("pools", threads.hook_pool_size, _TF + "eager.context")
    threads.hook_variables()
    children.hook_children()
    sys.meta_path.insert(0, watcher)
