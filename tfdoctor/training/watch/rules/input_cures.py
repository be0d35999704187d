"""The change to make for a stage of input that is too slow."""

from tfdoctor.training.watch.messages import Stage

_BUSY = 0.7  # of a loader's time, spent on a CPU and not in waiting
_PARALLEL_MAP = (
    "Give this stage num_parallel_calls, such as 16 if it waits for files, and end the pipeline"
    " with prefetch(tf.data.AUTOTUNE)."
)
_MORE_CALLS = "Raise num_parallel_calls of this stage, and end the pipeline with prefetch()."
_BY_KIND = {
    "sequence": "Load several batches at the same time. In Keras 3, pass workers=16 to the"
    " constructor of PyDataset, and in Keras 2 to fit.",
    "map": _PARALLEL_MAP,
    "interleave": _PARALLEL_MAP,
    "dataset": "Read several files at the same time, with num_parallel_reads or interleave, and end"
    " the pipeline with prefetch(tf.data.AUTOTUNE).",
    "flat_map": "Use interleave with num_parallel_calls in place of flat_map.",
    "filter": "Filter the data once, before training.",
}
_FROM_TF_DATA = (
    "Load several batches at the same time. Make a tf.data.Dataset of the indices or file names,"
    " load each in map(..., num_parallel_calls=16), and end with prefetch(tf.data.AUTOTUNE). In"
    " map, call Python code through tf.numpy_function, and then tf.ensure_shape."
)
_PROCESSES = (
    "This code keeps a CPU busy, and threads cannot run plain Python at the same time. If they do"
    " not help, load in a keras.utils.PyDataset with several workers and use_multiprocessing=True."
)
_BATCH_FIRST = "If this stage also works on a whole batch, put batch() before it."
_CACHE = (
    "If this stage gives the same values in each epoch, put cache() after it. If those values do"
    " not fit in memory, give cache() the name of a file."
)
_SHUFFLE_LAST = " Also put shuffle() after cache(), or every epoch will have the same order."


def more_workers(stage: Stage) -> list[str]:
    cure = _MORE_CALLS if stage.parallel else _BY_KIND.get(stage.kind, _FROM_TF_DATA)
    return [cure, _PROCESSES] if stage.cpu > stage.seconds * stage.at_once * _BUSY else [cure]


def fewer_calls(stage: Stage) -> list[str]:
    """A little arithmetic takes less time than the call that starts it."""
    is_light = stage.kind == "map" and not (stage.calls or stage.costly or stage.random)
    return [_BATCH_FIRST] if is_light and not stage.batched else []


def can_cache(stage: Stage) -> bool:
    repeats = stage.passes > 1 and not (stage.cached or stage.random or stage.after_random)
    return repeats and stage.kind not in ("sequence", "generator")


def caching(stage: Stage) -> list[str]:
    return [_CACHE + _SHUFFLE_LAST if stage.shuffled else _CACHE]
