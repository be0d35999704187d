"""The hook's messages as typed records, and the folder through which they arrive."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from tfdoctor.core.records import as_record
from tfdoctor.core.snapshot.machine import Limits
from tfdoctor.training.threads import Threads


@dataclass(frozen=True)
class Recurrence:
    """Something came back `times` times, from step `first` to step `last`, `amount` in all."""

    amount: int
    times: int
    first: int
    last: int
    line: str | None = None
    amid_work: int = 0


@dataclass(frozen=True)
class Operations(Recurrence):
    by_keras: bool = False


@dataclass(frozen=True)
class Traces(Recurrence):
    function: str = ""
    cause: str = ""  # what differed: value, shape, object or function
    argument: str = ""
    change: str = ""


@dataclass(frozen=True)
class Workers(Recurrence):
    """Those still alive. `first` and `last` count rounds: epochs, or steps outside Keras."""

    started: int = 0
    by_keras: bool = False


@dataclass(frozen=True)
class Conversion:
    size: int
    shape: tuple[int, ...] = ()
    line: str | None = None
    resident: int | None = None
    available: int | None = None
    address_room: int | None = None
    finished: bool = False
    device: str = ""


@dataclass(frozen=True)
class Cache:
    line: str | None = None
    size: int | None = None


@dataclass(frozen=True)
class Fit:
    line: str | None = None
    many_epochs: bool = False
    whole_passes: bool = True


@dataclass(frozen=True)
class ShortEpoch:
    done: int
    asked: int
    line: str | None = None


@dataclass(frozen=True)
class Passes:
    all_counted: bool = False
    short_epoch: ShortEpoch | None = None


@dataclass(frozen=True)
class Batches:
    training: int
    validation: int
    line: str | None = None
    by_default: bool = False
    tensor_shape: tuple[int, ...] = ()
    tensor_size: int = 0
    finished: bool = False
    peak_rise: int = 0


@dataclass(frozen=True)
class Clock:
    """Seconds since the process began, by phase. `delay` is its threads' wait for a CPU."""

    wall: dict[str, float] = field(default_factory=dict)
    cpu: dict[str, float] = field(default_factory=dict)
    fetches: int = 0
    delay: float = 0.0
    children_cpu: float = 0.0
    cpus: int = 1


@dataclass(frozen=True)
class Stage:
    """A source of input. Only one that is written in Python has `calls` and `seconds`."""

    kind: str
    line: str | None = None
    name: str = ""
    parallel: bool = False
    cached: bool = False
    random: bool = False
    operations: int = 0
    passes: int = 0
    calls: int = 0
    at_once: int = 1
    seconds: float = 0.0
    cpu: float = 0.0


@dataclass(frozen=True)
class OwnLoader:
    """It was running in `hits` of `of` looks at the program's own Python."""

    name: str
    line: str
    hits: int
    of: int


@dataclass(frozen=True)
class Eager:
    """`operations`, and the CPU seconds of `dispatch` and `kernels`, are for one gradient."""

    gradients: int
    operations: float
    dispatch: float
    kernels: float
    switch: str = ""
    line: str | None = None


@dataclass(frozen=True)
class Predictions:
    calls: int
    samples: int
    setup: float
    line: str | None = None


@dataclass(frozen=True)
class Arithmetic:
    """The CPU seconds of one kind of kernel: in all tf.functions, and in one eager step."""

    dtype: str
    kind: str
    line: str | None = None
    share: float = 0.0  # of a training step's multiplications
    cpu: float = 0.0
    eager_step: float = 0.0


@dataclass(frozen=True)
class Streak:
    """The loss was finite at step `after`, and not from `first` to `last`."""

    after: int
    first: int
    last: int
    is_nan: bool = True
    ongoing: bool = True
    line: str | None = None


@dataclass(frozen=True)
class Loss:
    streak: Streak | None = None


@dataclass(frozen=True)
class Allocation:
    """The bytes that stayed from one step or epoch, and the user's lines, innermost first."""

    mark: str
    lines: tuple[str, ...]
    size: int
    in_training: bool = False


@dataclass(frozen=True)
class Message:
    pid: int = 0
    time: float = 0.0
    mark: str | None = None
    heap: int | None = None
    tensors: int = 0
    steps: int = 0
    training_steps: int = 0
    steps_since_training: int = 0
    epochs: int = 0
    rounds: int = 0
    rebuilds: int = 0
    uncollected: int = 0  # bytes of models that may be garbage
    tensorflow: str | None = None
    keras: str | None = None
    limits: Limits | None = None
    installed: tuple[str, ...] = ()
    turned_off: dict[str, str] = field(default_factory=dict)
    operations: tuple[Operations, ...] = ()
    traces: tuple[Traces, ...] = ()
    workers: tuple[Workers, ...] = ()
    conversions: tuple[Conversion, ...] = ()
    caches: tuple[Cache, ...] = ()
    fit: Fit | None = None
    passes: Passes | None = None
    trains_own_batches: bool = False
    batches: Batches | None = None
    threads: Threads = field(default_factory=Threads)
    clock: Clock | None = None
    has_gpu: bool | None = None
    stages: tuple[Stage, ...] = ()
    own_loader: OwnLoader | None = None
    eager: Eager | None = None
    predictions: tuple[Predictions, ...] = ()
    precision: tuple[Arithmetic, ...] = ()
    loss: Loss | None = None
    allocations: tuple[Allocation, ...] = ()


def take_messages(spool: Path) -> Iterator[Message]:
    """Each process's messages in order. They are deleted, so the folder stays small."""
    try:
        names = sorted(name for name in os.listdir(spool) if name.endswith(".json"))
    except OSError:  # a cleaner of temporary files has removed the folder
        return
    for name in names:
        with suppress(OSError, ValueError):
            text = (spool / name).read_bytes()
            (spool / name).unlink()
            yield as_record(Message, json.loads(text))
