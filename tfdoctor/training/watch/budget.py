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


class Budget(NamedTuple):
    """`parts` add up to the wall time."""

    parts: Seconds
    gpu_utilisation: float | None = None  # the mean since the first step, from 0 to 1
    input_is_hidden: bool = False  # some waits for input may be counted as compute

    @property
    def total(self) -> float:
        return sum(self.parts.values())


class Ledger:
    """Adds up one process's clock readings. `quiet` leaves out the waits for a busy CPU."""

    def __init__(self) -> None:
        self.wall, self.cpu, self.quiet = (dict.fromkeys(PARTS, 0.0) for _ in range(3))
        self.clock = Clock()
        self.first_step_time: float | None = None
        self._has_trained = False

    def add(self, message: Message) -> None:
        if not (clock := message.clock):
            return
        wall, cpu = _since(self.clock.wall, clock.wall), _since(self.clock.cpu, clock.cpu)
        quiet = _without_contention(wall, cpu, clock.delay - self.clock.delay, clock.cpus)
        for totals, added in ((self.wall, wall), (self.cpu, cpu), (self.quiet, quiet)):
            for part, seconds in added.items():
                totals["startup" if self.first_step_time is None else part] += seconds
            if message.training_steps and not self._has_trained:  # it was loading until now
                totals["startup"] += totals["python"]
                totals["python"] = 0.0
        if message.steps and self.first_step_time is None:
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


def _without_contention(wall: Seconds, cpu: Seconds, delay: float, cpus: int) -> Seconds:
    """`delay` is how long all threads together were ready to run, but had no CPU.

    It is shared out by CPU time. A part then keeps the time in which nothing was ready to run,
    and its CPU time spread over as many threads as were ready together.
    """
    stretch = 1 + max(delay, 0) / (sum(cpu.values()) or 1)
    quiet = {}
    for part, seconds in wall.items():
        ready = cpu[part] * stretch
        threads = min(max(ready / (seconds or 1), 1), max(cpus, 1))
        idle = seconds - ready
        if part == "input":  # each handover between threads can wait long for very little work
            idle = min(idle, seconds - cpu[part] - delay)
        quiet[part] = min(max(idle, 0) + cpu[part] / threads, seconds)
    return quiet
