"""What TensorFlow needs of each resource that `ulimit` limits, against what it may have."""

from collections.abc import Mapping

from msgspec import Struct

from tfdoctor.core.snapshot import Snapshot
from tfdoctor.core.snapshot.machine import Ulimit
from tfdoctor.core.wording import MIB
from tfdoctor.knowledge.facts.machine import platform_of, whole_number

_CUDA_OUT_OF_MEMORY = 2
_MOST_BLAS_THREADS = 64
_USUAL_STACK = 64 * MIB  # at most
_FOR_EACH_BLAS_THREAD = 80 * MIB  # a buffer and a stack, in NumPy and again in SciPy


class Need(Struct, frozen=True):
    """Less than `least` always fails, and `most` is enough. Between them, it is unknown."""

    least: int
    most: int

    def plus(self, amount: int) -> "Need":
        return Need(self.least + amount, self.most + amount)


# What an import needs besides TensorFlow's binaries. With 2 threads, releases from 1.15 to 2.22
# took
# 370 to 600 MiB of address space and 140 to 430 MiB of data.
_IMPORT_NEEDS = {
    "address_space": Need(250 * MIB, 600 * MIB),
    "data": Need(100 * MIB, 400 * MIB),
}
_CPU_SECONDS_OF_IMPORT = Need(0, 30)


def ulimits(snapshot: Snapshot) -> Mapping[str, Ulimit]:
    return snapshot.limits.ulimits if snapshot.limits else {}


def large_stack(snapshot: Snapshot) -> int | None:
    """What each thread reserves, where that matters. Grid Engine makes it the whole limit."""
    stack = snapshot.limits.stack if snapshot.limits else None
    return stack if stack and stack > _USUAL_STACK else None


def import_needs(snapshot: Snapshot) -> dict[str, Need]:
    """For the limits that are set. macOS enforces none on memory."""
    threads = _blas_threads(snapshot) * (_FOR_EACH_BLAS_THREAD + (large_stack(snapshot) or 0))
    needs = {name: Need(need.least, need.most + threads) for name, need in _IMPORT_NEEDS.items()}
    needs["address_space"] = needs["address_space"].plus(snapshot.mapped_size or 0)
    if not platform_of(snapshot).startswith("linux"):
        needs = {}
    needs["cpu_seconds"] = _CPU_SECONDS_OF_IMPORT
    return {name: need for name, need in needs.items() if name in ulimits(snapshot)}


def gpu_needs(snapshot: Snapshot) -> dict[str, Need]:
    """The same with the CUDA libraries that listing the GPUs takes, as the probe measured them."""
    section = snapshot.libraries
    libraries = (
        [section.opened[n] for n in section.required if n in section.opened] if section else []
    )
    needs = import_needs(snapshot)
    held = {
        "address_space": max((each.address_space or 0 for each in libraries), default=0),
        "data": max((each.data or 0 for each in libraries), default=0),
    }
    return {name: needs[name].plus(held[name]) for name in held if name in needs}


def too_low(snapshot: Snapshot, needs: Mapping[str, Need]) -> list[str]:
    return [name for name, need in needs.items() if ulimits(snapshot)[name].soft < need.least]


def maybe_too_low(snapshot: Snapshot, needs: Mapping[str, Need]) -> list[str]:
    return [name for name, need in needs.items() if ulimits(snapshot)[name].soft < need.most]


def cuinit_lacks_room(snapshot: Snapshot) -> bool:
    """CUDA starts by reserving a huge range of addresses, which it never fills."""
    driver = snapshot.driver
    out_of_memory = driver is not None and driver.init == _CUDA_OUT_OF_MEMORY
    return out_of_memory and "address_space" in ulimits(snapshot)


def _blas_threads(snapshot: Snapshot) -> int:
    cpus = (snapshot.limits and (snapshot.limits.affinity or snapshot.limits.cpus)) or 1
    asked = snapshot.variable("OPENBLAS_NUM_THREADS") or snapshot.variable("OMP_NUM_THREADS")
    return min(whole_number(asked) or cpus, cpus, _MOST_BLAS_THREADS)
