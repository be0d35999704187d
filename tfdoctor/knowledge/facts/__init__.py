"""Pure views of a snapshot that several checks, the verdict and the planner share."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar, cast

from tfdoctor.core.snapshot import Snapshot

T = TypeVar("T")


def view(function: Callable[[Snapshot], T]) -> Callable[[Snapshot], T]:
    """Cache the result on the snapshot, so that it is freed together with the snapshot."""
    key = f"{function.__module__}.{function.__name__}"

    @wraps(function)
    def remembered(snapshot: Snapshot) -> T:
        if key not in vars(snapshot):
            vars(snapshot)[key] = function(snapshot)
        return cast(T, vars(snapshot)[key])

    return remembered
