"""Which hook goes into which module."""

import sys
from typing import Callable

from . import (
    batches,
    children,
    dispatch,
    graphs,
    keras_fit,
    losses,
    phases,
    pipelines,
    precision,
    steps,
    tensors,
    threads,
    traces,
    workers,
)
from .patching import ImportWatcher

_TF = "tensorflow.python."
_KERAS_2 = (_TF + "keras.", "keras.", "keras.src.", "tf_keras.src.")
_PUBLIC_KERAS = (
    "keras.",
    "keras.api.",
    "keras._tf_keras.keras.",
    "keras.api._v2.keras.",
    "tf_keras.",
    "tf_keras.api._v2.keras.",
    "tensorflow.keras.",
)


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
    _watch_time(when)
    threads.hook_variables()
    children.hook_children()
    sys.meta_path.insert(0, watcher)


def _watch_time(when: Callable[..., None]) -> None:
    when("iterators", steps.hook_iterators, _TF + "data.ops.iterator_ops")
    when("results", steps.hook_results, _TF + "framework.ops")
    when("datasets", pipelines.hook_datasets, _TF + "data.ops.dataset_ops")
    when(
        "sequences", pipelines.hook_sequences, "keras.src.trainers.data_adapters.py_dataset_adapter"
    )
    when("loaders", pipelines.hook_python_functions, _TF + "ops.script_ops")
    when(
        "optimizers",
        phases.hook_optimizers,
        "keras.src.optimizers.base_optimizer",
        *(root + "optimizers.optimizer" for root in _KERAS_2),
        *(root + "optimizer_v2.optimizer_v2" for root in _KERAS_2),
    )
    when(
        "means",
        losses.hook_means,
        "keras.src.metrics.reduction_metrics",
        *(root + name for root in _KERAS_2 for name in ("metrics", "metrics.base_metric")),
    )
    when("variables of models", precision.hook_variables, _TF + "ops.resource_variable_ops")
    when(
        "saving",
        phases.hook_saving,
        _TF + "checkpoint.checkpoint",
        _TF + "checkpoint.checkpoint_management",
        _TF + "training.tracking.util",
        _TF + "training.checkpoint_management",
        _TF + "training.saver",
        "keras.src.models.model",
        *(root + "engine.training" for root in _KERAS_2),
    )
    when(
        "policies",
        precision.hook_policies,
        "keras.src.dtype_policies.dtype_policy",
        *(root + "mixed_precision.policy" for root in _KERAS_2),
    )
    # These are plain functions, which must be replaced under each name that a program may use.
    when("eager switch", dispatch.hook_eager_switch, "tensorflow._api.v2.config")
    when(
        "default type",
        precision.hook_default_type,
        *(root + name for root in _PUBLIC_KERAS for name in ("backend", "config")),
    )
