"""What the trials of Keras and of the companion packages have shown."""

from collections.abc import Iterable

from tfdoctor.core.snapshot import Snapshot
from tfdoctor.core.snapshot.companions import JobTrial

KERAS_TRIALS = {
    "dense": "dense layers",
    "convolution": "convolution",
    "lstm": "LSTM",
    "save": "saving and loading",
    "xla": "XLA",
}


def trials_of(snapshot: Snapshot) -> dict[str, JobTrial]:
    trials = snapshot.live.trials if snapshot.live else {}
    order = [*KERAS_TRIALS, *sorted(trials.keys() - KERAS_TRIALS.keys())]
    return {name: trials[name] for name in order if name in trials and trials[name].applies}


def all_passed(snapshot: Snapshot, names: Iterable[str]) -> bool:
    trials = snapshot.live.trials if snapshot.live else {}
    return all(name in trials and trials[name].passed for name in names)


def package_of(trial: str) -> str:
    return trial.partition(":")[0]


def title_of(trial: str) -> str:
    if trial in KERAS_TRIALS:
        return KERAS_TRIALS[trial]
    return f"{package_of(trial)} imported before TensorFlow" if ":" in trial else trial
