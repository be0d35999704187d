"""Reads xids.yaml."""

from functools import cache
from pathlib import Path
from typing import Literal

from tfdoctor.knowledge.datafile import Entry, read_yaml

Repair = Literal["replace", "reseat", "reboot", "reset"]  # each also does the work of the next
Action = Repair | Literal["watch", "note", "program"]


class Xid(Entry, frozen=True):
    xids: tuple[int, ...]
    action: Action
    meaning: str
    if_fatal: bool = False


@cache
def known_xids() -> dict[int, Xid]:
    rows = read_yaml(Path(__file__).with_suffix(".yaml"), list[Xid])
    return {number: row for row in rows for number in row.xids}
