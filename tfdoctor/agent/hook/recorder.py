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
from .stopwatch import stopwatch
from .stride import stride

SPOOL = os.environ.get("TFDOCTOR_SPOOL", "")
_MOST_UNREAD = 2000
_SHARE_OF_TIME = 0.0004  # that messages may take in a long run
_CLOCK_PERIOD = 0.5  # seconds; a reading opens a file for each thread


class Subject:
    """What one hook has counted. It appears in each message under `key`."""

    key = ""

    def summary(self) -> Any:
        raise NotImplementedError

    def finish(self) -> None:
        """The program is about to exit."""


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
        self.has_other_types = False  # a tf.function computes in another type than float32
        self.plain_signs = 0
        self.level = 0  # of the heap, at the last mark
        self._steps_since_training = 0
        self._clock_due = 0.0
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

    def count(self, training: bool, count: int, in_keras: bool) -> None:
        self.steps += count
        self.rounds += 0 if in_keras else count
        if training:
            self.training_steps += count
            self._steps_since_training = 0
        elif self.training_steps:
            self._steps_since_training += count

    def step(self, training: bool, count: int = 1) -> Optional[str]:
        """The mark of the message, if one was due."""
        if not (self.training_steps if training else self.steps):
            self._clock_due = 0.0  # start-up ends here
        self.count(training, count, bool(self.keras_depth))
        if training:
            mark, due = "step", self._is_due("training", self.training_steps)
        elif self.training_steps:
            mark, due = "inference", self._is_due("inference", self._steps_since_training)
        else:
            mark, due = "step", self._is_due("step", self.steps)
        if not (due or time.monotonic() >= self._due_time):
            return None
        self.send(mark)
        return mark

    def epoch(self) -> bool:
        """Whether a message was due."""
        self.epochs += 1
        self.rounds += 1
        due = self._is_due("epoch", self.epochs) or time.monotonic() >= self._due_time
        if due:
            self.send("epoch")
        return due

    def finish(self) -> None:
        stride.count_passed(from_any_thread=True)
        for subject in list(self._subjects.values()):
            with contextlib.suppress(Exception):
                subject.finish()
        self.send()

    def send(self, mark: Optional[str] = None) -> None:
        """A `mark` makes the message a point on the heap's curve."""
        import json

        started, cpu_before = time.monotonic(), time.process_time()
        heap, tensors = (self._heap.in_use(), pooled_tensor_bytes()) if mark else (None, None)
        self.level = (heap or 0) + (tensors or 0) if mark else self.level
        with_clock = not mark or started >= self._clock_due
        if with_clock:
            self._clock_due = started + _CLOCK_PERIOD
        message = {
            "pid": self.pid,
            "time": started,
            "mark": mark,
            "heap": heap,
            "tensors": tensors,
            "clock": stopwatch.reading() if with_clock else None,
            "has_gpu": _has_gpu(),
            "steps": self.steps,
            "training_steps": self.training_steps,
            "steps_since_training": self._steps_since_training,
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
        cost = min(now - started, time.process_time() - cpu_before)
        self._due_time = now + min(max(1.0, cost / _SHARE_OF_TIME), 30.0)

    def _is_due(self, counter: str, count: int) -> bool:
        """Each of the first counts, then ever fewer, so that a run of any length has a curve."""
        if count < self._due.get(counter, 1):
            return False
        self._due[counter] = count + 1 + count // 8
        return True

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
        stopwatch.restart()
        stride.restart()
    if stride.results:
        stride.count_passed()
    return _current


def recorder_as_it_is() -> Recorder:
    """Without counting the steps that have passed, which a step that passes has no time for."""
    return _current


def _version(package: str) -> Optional[str]:
    version = getattr(sys.modules.get(package), "__dict__", {}).get("__version__")
    return version if isinstance(version, str) else None


def _has_gpu() -> Optional[bool]:
    """None until the program has started eager execution, which TensorFlow 1 never does."""
    module = sys.modules.get("tensorflow.python.eager.context")
    devices = getattr(getattr(module, "_context", None), "_context_devices", None)
    return any("device:GPU" in device for device in devices) if devices else None


@atexit.register
def _send_last_message() -> None:
    if "tensorflow" in sys.modules:
        with contextlib.suppress(Exception):
            recorder().finish()
