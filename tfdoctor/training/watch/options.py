"""What the user asked of a watched run, and what shows its results."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol, TextIO

from tfdoctor.diagnosis.selection import Selection

if TYPE_CHECKING:
    from tfdoctor.core.model import Finding, Report
    from tfdoctor.training.watch.budget import Budget
    from tfdoctor.training.watch.timeline import Sample


class Options(NamedTuple):
    output: Path | None
    selection: Selection
    expect_gpu: bool
    draw_every: float | None


class Display(Protocol):
    def chart_for_report(
        self, budget: "Budget", samples: Sequence["Sample"]
    ) -> list[tuple[str, str]]: ...

    def show_report(
        self, report: "Report", budget: "Budget", samples: Sequence["Sample"], stream: TextIO | None
    ) -> None:
        """Without a `stream`, it goes to the output file."""

    def show_finding(self, finding: "Finding", stream: TextIO) -> None: ...

    def show_chart(self, samples: Sequence["Sample"], stream: TextIO) -> None: ...

    def show_lines(self, lines: Sequence[str], stream: TextIO) -> None: ...
