"""Finds the snapshots that get the same diagnosis, so that it is worked out only once.

No two nodes send the same snapshot: names, UUIDs and temperatures differ. These values are hidden,
and the checks are tried on what is left. A check that touches a hidden value is then run for every
node, and two nodes are alike if it says the same of both. So this holds for a plugin's checks too.
"""

from collections.abc import Hashable
from hashlib import blake2b
from typing import Any, NoReturn, TypeVar

import msgspec
from msgspec.structs import replace

from tfdoctor.core.snapshot import Snapshot
from tfdoctor.diagnosis.registry import CheckFunction, Skip, load_checks

S = TypeVar("S", bound=msgspec.Struct)

# Only checks read these, except that a report's subject names the node.
_OF_HOST = ("name", "memory_available")
_OF_KERNEL = ("messages", "events")
_OF_GPU = ("uuid", "serial", "temperature", "memory_free", "processes")
_VARIABLES = ("SLURM_JOB_ID", "SLURMD_NODENAME", "PBS_JOBID", "LSB_JOBID")


class _Touched(BaseException):
    """Not an `Exception`, so that no check can catch it by mistake."""


class _Hidden:
    """Stands for a value of which only one thing may be known: that it is not empty."""

    def _refuse(self, *arguments: object) -> NoReturn:
        raise _Touched

    # Any other use raises TypeError, which gives it away too.
    __eq__ = __hash__ = __repr__ = __getattribute__ = __iter__ = _refuse


class Likeness:
    def __init__(self) -> None:
        # None until a second such snapshot comes, so that one of a kind costs nothing more.
        self._own_checks: dict[bytes, list[CheckFunction] | None] = {}

    def key(self, snapshot: Snapshot) -> Hashable | None:
        """Snapshots with equal keys get the same diagnosis. None equals no other."""
        common = _without_own_values(snapshot)
        try:
            digest = blake2b(msgspec.json.encode(common, enc_hook=lambda hidden: [0])).digest()
        except UnicodeEncodeError:  # a path that is not text
            return None
        if digest not in self._own_checks:
            self._own_checks[digest] = None
            return None
        checks = self._own_checks[digest]
        if checks is None:
            runs = (check.run for check in load_checks().checks_for(snapshot).values())
            checks = self._own_checks[digest] = [r for r in runs if _needs_hidden(r, common)]
        try:
            key = digest, tuple(_outcome(run, snapshot) for run in checks)
            hash(key)
        except TypeError:  # a plugin's finding may hold a list
            return None
        return key


def _needs_hidden(run: CheckFunction, common: Snapshot) -> bool:
    try:
        hash(tuple(run(common)))  # a finding may hold such a value without having looked at it
    except Skip:
        return False
    except (_Touched, Exception, SystemExit):
        return True
    return False


def _outcome(run: CheckFunction, snapshot: Snapshot) -> Hashable:
    try:
        return tuple(run(snapshot))
    except (Exception, SystemExit) as error:
        return repr(error)


def _without_own_values(snapshot: Snapshot) -> Snapshot:
    nvml, variables = snapshot.nvml, snapshot.variables
    if nvml and nvml.devices:
        nvml = replace(nvml, devices=tuple(_hiding(gpu, _OF_GPU) for gpu in nvml.devices))
    hidden: dict[str, Any] = {name: _Hidden() for name in _VARIABLES if snapshot.variable(name)}
    return replace(
        _hiding(snapshot, ("created",)),
        host=snapshot.host and _hiding(snapshot.host, _OF_HOST),
        kernel=snapshot.kernel and _hiding(snapshot.kernel, _OF_KERNEL),
        nvml=nvml,
        variables=variables and variables | hidden,
    )


def _hiding(record: S, names: tuple[str, ...]) -> S:
    return replace(record, **{name: _Hidden() for name in names if getattr(record, name)})
