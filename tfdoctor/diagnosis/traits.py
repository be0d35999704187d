"""What sets one machine apart from another, as TensorFlow meets it. `audit` groups nodes by it."""

from collections.abc import Mapping
from dataclasses import dataclass

from tfdoctor.core.model import Verdict
from tfdoctor.core.snapshot import Snapshot
from tfdoctor.diagnosis.overview import overview

# A report leaves out both what is absent and what is unknown, and this is true of either.
NONE_SEEN = "none seen"


@dataclass(frozen=True)
class Change:
    name: str
    before: str | None
    after: str | None


def changes(before: Mapping[str, str], after: Mapping[str, str]) -> tuple[Change, ...]:
    names = [name for name in {**before, **after} if before.get(name) != after.get(name)]
    return tuple(Change(name, before.get(name), after.get(name)) for name in names)


def verdict_traits(verdict: Verdict | None) -> dict[str, str]:
    imports, gpus = (verdict.imports, verdict.gpus) if verdict else (None, None)
    return {
        "Imports": {True: "yes", False: "no", None: "unknown"}[imports],
        "GPUs seen": "unknown" if gpus is None else str(gpus),
    }


def stack_traits(snapshot: Snapshot) -> dict[str, str]:
    """Python, TensorFlow, GPUs, driver and libraries."""
    return dict(overview(snapshot, stack_only=True))
