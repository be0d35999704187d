"""What each call of Model.predict costs beside running the model, by the line that calls."""

import threading
from time import monotonic, process_time
from typing import Any, Dict, Optional

from .recorder import Subject, recorder

_MOST_LINES = 32
_MOST_SAMPLES = 256


class _Thread(threading.local):
    began: Optional[float] = None
    wall_began = 0.0
    samples = 0
    in_model = 0.0  # CPU seconds in the tf.function


this_call = _Thread()


class Predictions(Subject):
    key = "predictions"

    def __init__(self) -> None:
        self.by_line: Dict[Optional[str], Dict[str, Any]] = {}

    def summary(self) -> Any:
        return [dict(facts) for facts in list(self.by_line.values())]


def begin(samples: Optional[int]) -> None:
    """`samples` is None for a dataset or a generator, for which predict is the right call."""
    if samples and samples <= _MOST_SAMPLES:
        this_call.began, this_call.in_model, this_call.samples = process_time(), 0.0, samples
        this_call.wall_began = monotonic()


def end(line: Optional[str], failed: bool) -> None:
    began, samples, this_call.began = this_call.began, this_call.samples, None
    by_line = recorder().subject(Predictions).by_line
    if began is None or failed or not this_call.in_model:
        return
    if line in by_line:
        facts = by_line[line]
        facts["calls"] += 1
        facts["samples"] += samples
        cpu_seconds = process_time() - began  # of all threads, so it can exceed the wall time
        seconds = min(cpu_seconds, monotonic() - this_call.wall_began)
        facts["setup"] += seconds * (1 - this_call.in_model / max(cpu_seconds, this_call.in_model))
    elif len(by_line) < _MOST_LINES:  # the first call also builds the model
        by_line[line] = {"line": line, "calls": 1, "samples": samples, "setup": 0.0}
