"""Snapshots with trials of Keras and of companion packages."""

from tests.checks.cases import Case
from tests.support.snapshots import CPU_LAPTOP

PASSED = {"run": {"state": "ok"}}
KERAS = dict.fromkeys(("dense", "convolution", "lstm", "save", "xla"), PASSED)


def raised(error, *frames, **more):
    run = {"state": "failed", "error": error}
    return {"run": run, "frames": frames, "involved": frames, **more}


def tried(recorded, trials=()):
    live = {"imported": True, "gpus": 0, "run": {"state": "ok", "step": "xla"}}
    return recorded.set(live=live | {"trials": KERAS | dict(trials)})


TORCH = CPU_LAPTOP.package("torch", "2.3.0")
CRASHED = {"run": {"state": "crashed", "ended_by": "SIGSEGV"}}
CASES = [
    Case(
        "companion-failed",
        tried(TORCH, {"torch": CRASHED, "torch:first": PASSED}),
        tried(TORCH, {"torch": PASSED, "torch:first": PASSED}),
        "warning",
        "imported after TensorFlow",
        "advice",
    )
]
