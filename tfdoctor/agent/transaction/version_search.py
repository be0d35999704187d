"""Finds the newest version of a package that passes a trial, before anything is changed."""

import re
from typing import Callable, Iterator, List, Optional, Tuple

from ..usual_jobs import PASSED
from .common import Failure, name_in, say
from .processes import Runner

_MOST_TRIES = 12  # in each direction
_SECONDS = 600

Unpack = Callable[[str], Tuple[str, str]]  # gives a requirement's version, and its folder


def newest_that_passes(
    requirement: str, trial: List[str], unpack: Unpack, runner: Runner
) -> Optional[str]:
    """`trial` is a command. It runs with each version in front of the installed one."""
    name = name_in(requirement)
    for wanted in _later_then_earlier(requirement):
        for version, folder in _newest_first(wanted, unpack):
            say(f"Trying {name} {version}.")
            if PASSED in runner.with_packages_from(folder).attempt(trial, _SECONDS):
                return f"{name}=={version}"
    return None


def _later_then_earlier(requirement: str) -> List[str]:
    """The installed version, which the requirement leaves out, divides the search."""
    left_out = re.findall(r"!=([\w.]+)(?:,|$)", requirement)
    return [f"{requirement},{side}{left_out[-1]}" for side in "><"] if left_out else [requirement]


def _newest_first(requirement: str, unpack: Unpack) -> Iterator[Tuple[str, str]]:
    """At most two patches of a minor version, since the others are seldom different."""
    bound, last_minor = "", ""
    for _ in range(_MOST_TRIES):
        try:
            version, folder = unpack(requirement + bound)
        except Failure:
            return
        yield version, folder
        minor = ".".join(version.split(".")[:2])
        bound, last_minor = f",<{minor if minor == last_minor else version}", minor
