"""Applies a plan's changes of variables, as its script does in the user's shell."""

import re
from typing import Dict, Iterable, List, Optional

from .common import Data


def entries_of(value: Optional[str], separators: str) -> List[str]:
    return re.split(f"[{separators}]", value) if value else []


def edited(value: Optional[str], edit: Data) -> Optional[str]:
    """The first of the edit's `separators` is the one that joins the entries."""
    gone = {*edit["drop"], *edit["prepend"], *edit["append"]}
    kept = [entry for entry in entries_of(value, edit["separators"]) if entry not in gone]
    separator: str = edit["separators"][0]
    return separator.join([*edit["prepend"], *kept, *edit["append"]]) or None


def with_exports(variables: Dict[str, str], exports: Iterable[Data]) -> Dict[str, str]:
    variables = dict(variables)
    for export in exports:
        old = variables.pop(export["name"], None)
        value = edited(old, export["edit"]) if export["edit"] else export["value"]
        if value is not None:
            variables[export["name"]] = value
    return variables
