"""Whether a snapshot holds enough to be judged. Every command asks here."""

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct

from tfdoctor.core.errors import OUT_OF_TIME
from tfdoctor.core.snapshot import Snapshot
from tfdoctor.core.wording import listed
from tfdoctor.knowledge.facts.gpus import is_slow_to_open
from tfdoctor.knowledge.facts.machine import LINUX_X86, on_macos, on_windows, platform_of

Purpose = Literal["verdict", "plan", "host"]


class Shortfall(Struct, frozen=True):
    kind: Literal["deadline", "interrupted", "incomplete"]
    reason: str

    @property
    def sentence(self) -> str:
        """For the end of a headline."""
        if self.kind == "incomplete":
            return "The snapshot holds too little to judge."
        return "The examination was cut short."


def shortfall(snapshot: Snapshot, purpose: Purpose = "verdict") -> Shortfall | None:
    """Why the snapshot is too incomplete for this purpose, or None if it is complete."""
    if snapshot.stopped == "deadline":
        return Shortfall("deadline", OUT_OF_TIME)
    if snapshot.stopped:
        return Shortfall("interrupted", "the probe was stopped before it had seen everything")
    lacking = [name for name in _needed(snapshot, purpose) if getattr(snapshot, name) is None]
    if lacking:
        return Shortfall("incomplete", f"the snapshot has no record of {_named(lacking)}")
    if unfinished := [name for name in Snapshot.__struct_fields__ if is_unfinished(snapshot, name)]:
        return Shortfall("incomplete", f"the probe did not finish with {_named(unfinished)}")
    if purpose == "host" and any(map(is_slow_to_open, (snapshot.driver, snapshot.nvml))):
        return Shortfall("incomplete", "the driver's libraries did not load in time")
    return None


def was_interrupted(snapshot: Snapshot) -> bool:
    """Whether a signal such as Ctrl-C ended the probe."""
    missing = shortfall(snapshot)
    return missing is not None and missing.kind == "interrupted"


def is_unfinished(snapshot: Snapshot, section: str) -> bool:
    """A child process that hung or crashed is a result. One that was interrupted is not."""
    run = getattr(getattr(snapshot, section), "run", None)
    return run is not None and run.state == "interrupted"


def _needed(snapshot: Snapshot, purpose: Purpose) -> Iterator[str]:
    """The sections that this purpose needs, among those that the probe records here."""
    if purpose == "host":
        yield from ("host",) if on_macos(snapshot) else ("host", "kernel", "driver", "nvml")
        return
    yield from ("tensorflow", "packages")
    if purpose == "plan":
        yield "python"
    build, linkage = snapshot.tensorflow, snapshot.linkage
    uses_cuda = build is not None and (build.build_info or {}).get("is_cuda_build") == "True"
    if build and build.folder:
        yield "trials"
    if uses_cuda or on_windows(snapshot) or platform_of(snapshot) == LINUX_X86:
        yield "driver"
    if uses_cuda and snapshot.driver and snapshot.driver.devices:
        yield "nvml"
    if uses_cuda and (linkage is None or linkage.needed):  # else its own binaries are unreadable
        yield "libraries"


def _named(sections: Iterable[str]) -> str:
    return listed(f"`{name}`" for name in sections)
