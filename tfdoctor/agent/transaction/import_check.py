"""Imports TensorFlow to see what works, before and after a change."""

from typing import NamedTuple, Optional

from .processes import Runner

_SECONDS = 600
_ASK = """
import os
def tell(*words):
    print("\\ntfdoctor:", *words, flush=True)
import tensorflow as tf
tf.constant
tell("imports")
if hasattr(tf, "config"):
    tell("gpus", len(tf.config.experimental.list_physical_devices("GPU")))
tf.keras.layers.Dense
tell("keras")
os._exit(0)
"""


class Health(NamedTuple):
    imports: bool
    gpus: int
    has_keras: bool

    def __str__(self) -> str:
        if not self.imports:
            return "TensorFlow does not import"
        return f"TensorFlow imports and lists {self.gpus} GPU{'' if self.gpus == 1 else 's'}"


def observe(python: str, runner: Runner) -> Health:
    lines = runner.attempt([python, "-c", _ASK], _SECONDS).splitlines()
    reported = {
        words[1]: words[2:] for words in map(str.split, lines) if words[:1] == ["tfdoctor:"]
    }
    return Health("imports" in reported, int(reported.get("gpus", ["0"])[0]), "keras" in reported)


def what_got_worse(before: Health, after: Health) -> Optional[str]:
    if before.imports and not after.imports:
        return "TensorFlow imported before, and does not import with this change"
    if before.gpus and not after.gpus:
        return "TensorFlow listed a GPU before, and lists none with this change"
    if before.has_keras and not after.has_keras:
        return "tf.keras loaded before, and does not load with this change"
    return None
