"""What sections about native code have in common."""

from typing import Literal

from msgspec import Struct

# "failed" is an exception or the loader's refusal, and "limited" is the work of `ulimit`.
RunState = Literal["ok", "failed", "crashed", "limited", "timeout", "interrupted"]
LibraryState = Literal["loaded", "failed", "crashed", "limited", "timeout", "interrupted"]


class Refusal(Struct, frozen=True):
    """A process said that it could not have something which these `ulimits` limit."""

    limits: tuple[str, ...]
    said: str


class Run(Struct, frozen=True):
    """How a disposable child ended."""

    state: RunState = "interrupted"
    step: str | None = None  # the last one that it announced
    error: str | None = None
    ended_by: str | None = None  # such as SIGBUS
    waited: float | None = None
    output: str = ""
    refusal: Refusal | None = None

    @property
    def died(self) -> bool:
        return self.state in ("crashed", "timeout")

    @property
    def ending(self) -> str:
        if self.state == "timeout":
            return f"no answer in {self.waited or 0:g} s"
        return self.ended_by or self.error or self.state


class Library(Struct, frozen=True):
    """One attempt to open a soname."""

    soname: str
    state: LibraryState
    path: str | None = None
    real_path: str | None = None
    error: str | None = None  # the loader's own words, or the signal
    version: str | None = None  # as the library itself reports it
    built_for_cuda: str | None = None
    refusal: Refusal | None = None
    # Under a limit on memory: what the process held with this library and those before it.
    address_space: int | None = None
    data: int | None = None

    @property
    def was_hindered(self) -> bool:
        """Time or a limit ran out, which says nothing about the file. A cgroup's sends SIGKILL."""
        return self.state in ("timeout", "limited") or self.error == "SIGKILL"

    @property
    def loaded(self) -> bool:
        return self.state == "loaded"
