"""Remedies on their way to becoming steps."""

from collections.abc import Iterable
from typing import TypeVar

from tfdoctor.fix.plan import Step, Work
from tfdoctor.remedies import Remedy

R = TypeVar("R", bound=Remedy)
Wanted = list[tuple[str, R]]  # each remedy, after the id of the finding that it cures


def of_kind(wanted: Wanted[Remedy], kind: type[R]) -> Wanted[R]:
    return [(cause, remedy) for cause, remedy in wanted if isinstance(remedy, kind)]


def causes_of(wanted: Iterable[tuple[str, Remedy]]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(cause for cause, _ in wanted))


def step_for(wanted: Wanted[R], work: Work, warnings: Iterable[str] = ()) -> Step:
    return Step(
        "; ".join(dict.fromkeys(remedy.text for _, remedy in wanted)),
        causes_of(wanted),
        actions=work.actions,
        warnings=tuple(dict.fromkeys(warnings)),
        operations=work.operations,
    )
