"""What the rules know of the machine and of the run as a whole, and what they answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tfdoctor.core.evidence import Forecast
from tfdoctor.core.model import Finding
from tfdoctor.core.wording import counted, size
from tfdoctor.training.watch.timeline import Sample


@dataclass(frozen=True)
class Context:
    cpu_quota: float | None = None
    memory_limit: int | None = None  # of the job or container
    room: int | None = None  # the host memory that the program could still take
    gpu_memory: int | None = None  # of the smallest card
    out_of_memory: bool = False
    samples: Sequence[Sample] = ()

    def seconds_left(self, amount: float, seconds: float) -> float | None:
        if self.room is None or amount <= 0 or seconds <= 0:
            return None
        return self.room / (amount / seconds)

    def forecast(self, amount: float, seconds: float) -> list[str]:
        """Evidence for memory that grew by `amount` in `seconds`."""
        left = self.seconds_left(amount, seconds)
        if left is None or self.room is None or self.out_of_memory:
            return []
        text = f"at this rate the remaining {size(self.room)} will run out in {duration(left)}"
        return [Forecast(f"forecast: {text}")]


class Judgement(NamedTuple):
    """`sure` means that the rest of the run cannot show the finding to be harmless."""

    finding: Finding
    sure: bool


def duration(seconds: float) -> str:
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= 2 * length:
            return counted(round(seconds / length), unit)
    return counted(round(seconds), "second") if seconds >= 1 else "less than a second"
