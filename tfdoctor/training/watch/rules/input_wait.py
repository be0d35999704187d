"""Steps that wait for their input."""

from typing import NamedTuple

from tfdoctor.core.wording import counted, listed
from tfdoctor.training.threads import cpus_for
from tfdoctor.training.watch.budget import after_startup
from tfdoctor.training.watch.history import History
from tfdoctor.training.watch.messages import Stage
from tfdoctor.training.watch.rules.context import Context, Judgement, seconds_text
from tfdoctor.training.watch.rules.saving import Slowness, gpu_seconds, worth_saying

_FETCH = 0.0003  # seconds that it takes to fetch a batch that is ready
_FEWEST_LOOKS = 12
_NAMES = {
    "sequence": "the Sequence or PyDataset",
    "generator": "the generator",
    "own": "the loader",
    "from_generator": "the from_generator stage",
    "dataset": "the tf.data pipeline",
}
_FROM_TF_DATA = (
    "Load the batches side by side: give tf.data the indices or file names, load them in"
    " map(load, num_parallel_calls=16), and end with prefetch(tf.data.AUTOTUNE)."
)
_CURES = {
    "sequence": "Load more batches at once. In Keras 3, pass workers=16 to the constructor of"
    " PyDataset, and in Keras 2 to fit. Add use_multiprocessing=True if loading is plain Python.",
    "map": "Give this stage num_parallel_calls, such as 16 if it waits for files, and end the"
    " pipeline with prefetch(tf.data.AUTOTUNE).",
    "dataset": "Read several files at once, with num_parallel_reads or interleave, and end the"
    " pipeline with prefetch(tf.data.AUTOTUNE).",
    "flat_map": "Use interleave with num_parallel_calls in place of flat_map.",
    "filter": "Filter the data once, before training.",
}
_CURES["interleave"] = _CURES["map"]
_MORE_CALLS = "Raise num_parallel_calls of this stage, and end the pipeline with prefetch()."
_CACHE = "If this stage gives the same values in each epoch, put cache() after it."


class _Wait(NamedTuple):
    """In seconds without contention."""

    stage: Stage
    seconds: float
    run: float  # after start-up
    evidence: list[str]


def input_bound(history: History, context: Context) -> Judgement | None:
    on_gpu = gpu_seconds(history, context)
    waits = [_wait_for_tf_data(history, on_gpu), _wait_for_own_loader(history)]
    wait = max(filter(None, waits), key=lambda each: each.seconds, default=None)
    if wait is None or wait.seconds <= 0:
        return None
    ledger, stage = history.ledger, wait.stage
    cpus = cpus_for(history.latest.threads, context.cpu_quota) or 1
    # More workers help only while there are CPUs for them, and while the GPU has time to spare.
    least = max((after_startup(ledger.cpu) + ledger.clock.children_cpu) / cpus, on_gpu or 0)
    by_workers = min(wait.seconds, wait.run - least)
    repeats = stage.passes > 1 and not (stage.cached or stage.random)
    can_cache = repeats and stage.kind not in ("sequence", "generator")
    by_cache = (
        min(wait.seconds * (1 - 1 / stage.passes), wait.run - (on_gpu or 0)) if can_cache else 0
    )
    saved = max(by_workers, by_cache)
    more_workers = _MORE_CALLS if stage.parallel else _CURES.get(stage.kind, _FROM_TF_DATA)
    cures = [
        cure
        for cure, gain in ((more_workers, by_workers), (_CACHE, by_cache))
        if gain > saved * 0.6
    ]
    share = min(wait.seconds / wait.run, 1)
    summary = f"Steps spend {share:.0%} of their time waiting for {_name(stage)}"
    slowness = Slowness("input-bound", summary, wait.evidence, cures, stage.line)
    return worth_saying(slowness, saved, history, context, ledger.quiet["startup"] + wait.run)


def sees_fetches(history: History) -> bool:
    """Keras 2 and the first releases of Keras 3 fetch each batch inside the compiled step."""
    return history.ledger.clock.fetches * 2 >= history.latest.training_steps


def hidden_wait(history: History, on_gpu: float | None) -> float:
    """Where fetches are not seen: by how much the slowest loader outlasts all other work."""
    pace = max((stage.seconds for stage in history.latest.stages), default=0)
    if sees_fetches(history) or on_gpu is None:
        return 0.0
    ledger = history.ledger
    # What is on the CPU cannot take longer than on one core. A busy loader is a part of that.
    work = after_startup(ledger.cpu) - max((s.cpu for s in history.latest.stages), default=0)
    return max(min(pace - max(work, on_gpu), ledger.wall["compute"]), 0)


def own_loader_share(history: History) -> float:
    """Of the program's own Python between steps."""
    loader = history.latest.own_loader
    return loader.hits / loader.of if loader and loader.of >= _FEWEST_LOOKS else 0.0


def _wait_for_tf_data(history: History, on_gpu: float | None) -> _Wait | None:
    stages, ledger = history.latest.stages, history.ledger
    if not stages:
        return None
    slowest = max(stages, key=lambda stage: stage.seconds)
    run = after_startup(ledger.quiet)
    # On a busy machine slow steps hide the wait, so the loader's own pace counts as well.
    pace = min(slowest.seconds, after_startup(ledger.wall))
    if sees_fetches(history):
        rest = run - ledger.quiet["input"]
        seconds = max(ledger.quiet["input"], pace - rest) - ledger.clock.fetches * _FETCH
    else:
        seconds = hidden_wait(history, on_gpu)
    run = max(run, pace)
    if pace >= seconds / 2 and slowest.calls:
        each = slowest.seconds * slowest.at_once / slowest.calls
        at_once = "one" if slowest.at_once == 1 else f"at most {slowest.at_once}"
        rate = (
            f"rate: {counted(slowest.calls, 'call')} of {seconds_text(each)}, {at_once} at a time"
        )
        return _Wait(slowest, seconds, run, [rate])
    # TensorFlow does not time its own stages, so the likeliest is named and the others are listed.
    first, *others = sorted(stages, key=lambda s: (s.cached, s.parallel, -s.operations))
    evidence = [f"waited: {seconds_text(max(seconds, 0))} for {ledger.clock.fetches} batches"]
    if others:
        places = listed(f"{_name(stage)} at {stage.line}" for stage in others)
        evidence.append(f"unsure: the time may also go into {places}")
    return _Wait(first, seconds, run, evidence)


def _wait_for_own_loader(history: History) -> _Wait | None:
    loader, quiet = history.latest.own_loader, history.ledger.quiet
    if not loader:
        return None
    seconds = quiet["python"] * own_loader_share(history)
    each = seconds / max(history.latest.training_steps, 1)
    evidence = [f"rate: {seconds_text(each)} for each step, during which nothing trains"]
    return _Wait(Stage("own", loader.line, loader.name), seconds, after_startup(quiet), evidence)


def _name(stage: Stage) -> str:
    kind = _NAMES.get(stage.kind, f"the {stage.kind} stage")
    return f"{kind} `{stage.name}`" if stage.name else kind
