"""One process's progress and counters, and the messages that carry them to the watcher.

Each message is a file in the spool folder and holds the whole state, so a lost one does no harm.
There is no thread and no lock here: either could hurt a program that forks.
"""

import atexit
import contextlib
import os
import sys
import time
from typing import Any, Dict, Optional, Type, TypeVar

from ..shared import limits
from ..shared.memory import Heap, pooled_tensor_bytes
from . import patching

SPOOL = os.environ.get("TFDOCTOR_SPOOL", "")
_MOST_UNREAD = 2000
_SHARE_OF_TIME = 0.002  # that messages may take in a long run


class Subject:
    """What one hook has counted. It appears in each message under `key`."""

    key = ""

    def summary(self) -> Any:
        raise NotImplementedError


S = TypeVar("S", bound=Subject)


class Recorder:
    def __init__(self) -> None:
        self.pid = os.getpid()
        self.steps = 0  # batches, session runs, calls of a tf.function, gradients
        self.training_steps = 0
        self.epochs = 0
        self.rounds = 0  # epochs, and the steps outside Keras
        self.rebuilds = 0  # models trained, and sessions opened outside Keras
        self.keras_line: Optional[str] = None  # of the Keras call that is running
        self.keras_depth = 0
        self.trains_own_batches = False  # a custom loop gives them to a Keras model
        self._subjects: Dict[type, Any] = {}
        self._heap = Heap()
        self._sent = 0
        self._due: Dict[str, int] = {}
        self._due_time = 0.0

    def subject(self, kind: Type[S]) -> S:
        found: Optional[S] = self._subjects.get(kind)
        if found is None:
            found = self._subjects[kind] = kind()
        return found

    def step(self, training: bool, count: int = 1) -> None:
        self.steps += count
        self.training_steps += count if training else 0
        self.rounds += not self.keras_depth
        due = self._is_due("step", self.steps)
        if self._is_due("training", self.training_steps) or due or self._is_time():
            self.send("step" if training or not self.training_steps else None)

    def epoch(self) -> None:
        self.epochs += 1
        self.rounds += 1
        if self._is_due("epoch", self.epochs) or self._is_time():
            self.send("epoch")

    def send(self, mark: Optional[str] = None) -> None:
        """A `mark` makes the message a point on the heap's curve."""
        import json

        started = time.monotonic()
        message = {
            "pid": self.pid,
            "time": started,
            "mark": mark,
            "heap": self._heap.in_use() if mark else None,
            "tensors": pooled_tensor_bytes() if mark else None,
            "steps": self.steps,
            "training_steps": self.training_steps,
            "epochs": self.epochs,
            "rounds": self.rounds,
            "rebuilds": self.rebuilds,
            "trains_own_batches": self.trains_own_batches,
            "tensorflow": _version("tensorflow"),
            "keras": _version("keras"),
            "limits": None if self._sent else limits.record(),  # a wrapper may have set its own
            "installed": list(patching.installed),
            "turned_off": dict(patching.turned_off),
        }
        for subject in list(self._subjects.values()):
            message[subject.key] = subject.summary()
        self._write(json.dumps(message))
        now = time.monotonic()
        self._due_time = now + min(max(1.0, (now - started) / _SHARE_OF_TIME), 30.0)

    def _is_due(self, counter: str, count: int) -> bool:
        """Each of the first counts, then ever fewer, so that a run of any length has a curve."""
        if count < self._due.get(counter, 1):
            return False
        self._due[counter] = count + 1 + count // 16
        return True

    def _is_time(self) -> bool:
        return time.monotonic() >= self._due_time

    def _write(self, text: str) -> None:
        if os.path.exists(self._path(self._sent - _MOST_UNREAD)):
            return  # nobody reads any more
        self._sent += 1
        path = self._path(self._sent)
        with contextlib.suppress(OSError):
            with open(path + ".draft", "w") as file:
                file.write(text)
            os.replace(path + ".draft", path)

    def _path(self, number: int) -> str:
        return os.path.join(SPOOL, f"{self.pid}-{number:012}.json")


_current = Recorder()


def recorder() -> Recorder:
    """This process's own: a forked child starts from nothing."""
    global _current
    if _current.pid != os.getpid():
        _current = Recorder()
    return _current


def _version(package: str) -> Optional[str]:
    version = getattr(sys.modules.get(package), "__dict__", {}).get("__version__")
    return version if isinstance(version, str) else None


@atexit.register
def _send_last_message() -> None:
    if "tensorflow" in sys.modules:
        with contextlib.suppress(Exception):
            recorder().send()
