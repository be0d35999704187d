"""Answers `tfdoctor checks`: the causes that tfdoctor and its plugins know."""

from dataclasses import dataclass
from typing import ClassVar

from tfdoctor.diagnosis.registry import load_checks
from tfdoctor.diagnosis.selection import require_known
from tfdoctor.knowledge.causes import Cause, catalogue


@dataclass(frozen=True)
class CauseList:
    kind: ClassVar[str] = "causes"
    causes: tuple[Cause, ...]
    is_one_by_id: bool


def causes_named(name: str | None) -> CauseList:
    """`name` is an id or a group. None gives all causes."""
    load_checks()  # plugins bring causes of their own
    require_known([] if name is None else [name])
    causes = [cause for cause in catalogue().values() if name in (None, cause.id, cause.group)]
    causes.sort(key=lambda cause: (cause.group == "harmless", cause.group))
    return CauseList(tuple(causes), [cause.id for cause in causes] == [name])
