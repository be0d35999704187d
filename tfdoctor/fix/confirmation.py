"""What the installers' dry runs say about a plan."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["confirmed", "unconfirmed", "refused"]


@dataclass(frozen=True)
class Change:
    """`before` is None for a package that is added, and `after` for one that is removed."""

    name: str
    before: str | None
    after: str | None


@dataclass(frozen=True)
class Confirmation:
    """Only a confirmed plan has changes, and only the others have a reason."""

    status: Status
    reason: str | None = None
    installers: tuple[str, ...] = ()
    changes: tuple[Change, ...] = ()
    download_bytes: int | None = None
    notes: tuple[str, ...] = ()  # what the dry run could not cover

    @property
    def added(self) -> list[Change]:
        return [change for change in self.changes if change.before is None]

    @property
    def changed(self) -> list[Change]:
        return [change for change in self.changes if change.before and change.after]

    @property
    def removed(self) -> list[Change]:
        return [change for change in self.changes if change.after is None]
