"""Where the time of a run went, and where it would have gone with the CPUs to itself."""

from typing import NamedTuple

from tfdoctor.training.watch.messages import Clock, Message

PARTS = {
    "startup": "start-up and tracing",
    "input": "waiting for input",
    "compute": "compute",
    "callbacks": "callbacks and checkpoints",
    "python": "own Python between steps",
    "other": "exit, or not watched",
}
Seconds = dict[str, float]
# These hand work to other threads, and can wait long for a CPU while they use very little of one.
_HANDED_OVER = ("input", "callbacks")
_UNSEEN_DELAY = 1.5  # threads that end between two readings take their delay with them


class Budget(NamedTuple):
    """`parts` add up to the wall time."""

    parts: Seconds
    gpu_utilisation: float | None = None  # the mean since the first step, from 0 to 1
    input_is_hidden: bool = False  # some waits for input may be counted as compute

    @property
    def total(self) -> float:
        return sum(self.parts.values())


class Ledger:
    """Adds up one process's clock readings."""

    def __init__(self) -> None:
        self.wall, self.cpu = _zeros(), _zeros()
        self.clock = Clock()
        self.first_step_time: float | None = None
        self._busy, self._idle, self._longest_idle = _zeros(), _zeros(), _zeros()
        self._has_trained = False

    @property
    def quiet(self) -> Seconds:
        """Without the waits for a CPU, and without the steps' longest pause, as for Ctrl-Z."""
        return {
            part: self._busy[part] + self._idle[part] - self._longest_idle[part] for part in PARTS
        }

    def add(self, message: Message) -> None:
        if not (clock := message.clock):
            return
        wall, cpu = _since(self.clock.wall, clock.wall), _since(self.clock.cpu, clock.cpu)
        busy, idle = _without_contention(wall, cpu, clock.delay - self.clock.delay, clock.cpus)
        has_begun = self.first_step_time is not None
        was_loading = message.training_steps and not self._has_trained
        sums = ((self.wall, wall), (self.cpu, cpu), (self._busy, busy), (self._idle, idle))
        for totals, added in sums:
            for part, seconds in added.items():
                totals[part if has_begun else "startup"] += seconds
            if was_loading:
                totals["startup"] += totals["python"]
                totals["python"] = 0.0
        if has_begun:
            for part in ("input", "compute"):
                self._longest_idle[part] = max(self._longest_idle[part], idle[part])
        if message.steps and not has_begun:
            self.first_step_time = message.time
        self.clock, self._has_trained = clock, bool(message.training_steps)


def after_startup(seconds: Seconds) -> float:
    return sum(seconds.values()) - seconds["startup"]


def fitted(parts: Seconds, total: float) -> Seconds:
    """The rest of `total` goes to the part "other"."""
    scale = min(total / (sum(parts.values()) or 1), 1)
    scaled = {name: parts.get(name, 0) * scale for name in PARTS}
    return scaled | {"other": max(total - sum(scaled.values()), 0)}


def _since(before: Seconds, now: Seconds) -> Seconds:
    return {part: max(now.get(part, 0) - before.get(part, 0), 0) for part in PARTS}


def _zeros() -> Seconds:
    return dict.fromkeys(PARTS, 0.0)


def _without_contention(
    wall: Seconds, cpu: Seconds, delay: float, cpus: int
) -> tuple[Seconds, Seconds]:
    """Each part's CPU time, spread over the threads that were ready together, and its idle time.

    `delay` is how long all threads were ready to run but had no CPU. It is shared out by CPU time.
    """
    stretch = 1 + max(delay, 0) / (sum(cpu.values()) or 1)
    busy, idle = {}, {}
    for part, seconds in wall.items():
        ready = cpu[part] * stretch
        threads = min(max(ready / (seconds or 1), 1), max(cpus, 1))
        busy[part] = min(cpu[part] / threads, seconds)
        waited = max(delay, 0) if part in _HANDED_OVER else (ready - cpu[part]) * _UNSEEN_DELAY
        idle[part] = max(seconds - cpu[part] - waited, 0)
    return busy, idle
