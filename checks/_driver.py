"""The order in which causes explain a driver that does not start."""

from tfdoctor.core.snapshot.machine import Driver

_IN_ORDER = (
    "wsl-linux-driver",
    "driver-unresponsive",
    "stub-libcuda",
    "driver-not-loaded",
    "driver-library-mismatch",
    "driver-library-not-visible",
    "fabric-manager-not-ready",
    "gpu-access-denied",
    "driver-uvm-unavailable",
    "gpu-hidden-by-env",
    "driver-too-old",
    "gpu-missing-from-driver",
    "driver-init-failed",
)
# These can occur together with a hidden GPU, and then both need a fix.
_INDEPENDENT = {
    "driver-too-old": ("gpu-hidden-by-env",),
    "gpu-hidden-by-env": ("wsl-linux-driver", "stub-libcuda", "driver-library-not-visible"),
}


def earlier_than(cause: str) -> tuple[str, ...]:
    earlier = _IN_ORDER[: _IN_ORDER.index(cause)]
    return tuple(name for name in earlier if name not in _INDEPENDENT.get(cause, ()))


def cuinit_line(driver: Driver) -> str:
    if driver.init is None:
        return f"loader: {driver.library.error if driver.library else 'unknown'}"
    name = f" ({driver.init_name})" if driver.init_name else ""
    return f"cuda: cuInit returned {driver.init}{name}"
