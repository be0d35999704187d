"""Starts the probe of `check --quick` before typer loads, so that the two work side by side.

This is only a guess at the command line. The command uses the run if it would have started the
same one, and any other run is stopped.
"""

import atexit
from contextlib import suppress
from getopt import GetoptError, getopt
from typing import TYPE_CHECKING

from tfdoctor.core.errors import InputError

if TYPE_CHECKING:
    from tfdoctor.collect.find_python import Target
    from tfdoctor.collect.probe import ProbeOptions, ProbeRun

_USUAL_OPTIONS = ("quick", "python=", "format=", "fail-on=", "expect-gpu")
_targets: dict[str | None, "Target"] = {}  # by the value of --python
_started: list[tuple["Target", "ProbeOptions", "ProbeRun"]] = []


def begin(arguments: list[str]) -> None:
    if arguments[:1] != ["check"] or "--quick" not in arguments:
        return
    from tfdoctor.collect.find_python import find_target
    from tfdoctor.collect.probe import ProbeOptions, ProbeRun

    with suppress(GetoptError, InputError, OSError):  # the command itself will say what is wrong
        given, _ = getopt(arguments[1:], "", _USUAL_OPTIONS)
        python, options = dict(given).get("--python"), ProbeOptions()
        target = _targets[python] = find_target(python)
        _started.append((target, options, ProbeRun(target, options, progress=True)))
        atexit.register(_stop_unused)


def target_found(python: str | None) -> "Target | None":
    return _targets.pop(python, None)


def claim(target: "Target", options: "ProbeOptions") -> "ProbeRun | None":
    if _started and _started[0][:2] == (target, options):
        return _started.pop()[2]
    _stop_unused()
    return None


def _stop_unused() -> None:
    while _started:
        _started.pop()[2].stop()
