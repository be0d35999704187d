"""Limits and settings that a site or another Python brings into a sound install."""

from tests.checks.cases import Case
from tests.support.snapshots import HEALTHY, SITE

INFINIBAND = HEALTHY.set(limits__infiniband=["uverbs0"])
ON_PATH = HEALTHY.variables(PYTHONPATH="/opt/old")
OLD_NUMPY = {
    "module": "numpy",
    "folder": "/opt/old",
    "built_for": "cpython-38-x86_64-linux-gnu",
    "entries": ["/opt/old"],
    "hides": f"{SITE}/numpy/__init__.py",
}

CASES = [
    Case(
        "locked-memory-limit",
        fires=INFINIBAND.set(limits__locked_memory={"soft": 65536, "hard": 65536}),
        near_miss=INFINIBAND.set(limits__locked_memory={"soft": 8 << 30}),
        severity="warning",
        says="only 64 KiB",
        remedy="advice",
    ),
    Case(
        "gpu-exclusive-mode",
        fires=HEALTHY.set(nvml__devices__1__compute_mode=3),
        near_miss=HEALTHY.set(
            nvml__devices__1__compute_mode=3,
            nvml__devices__1__processes=[{"pid": 7, "name": "nvidia-cuda-mps"}],
        ),
        severity="info",
        says="may use GPU 1",
        remedy="advice",
    ),
    Case(
        "foreign-packages-on-path",
        fires=ON_PATH.set(
            foreign_packages=[OLD_NUMPY], trials__numpy={"error": "ImportError: no C-extensions"}
        ),
        near_miss=ON_PATH.set(foreign_packages=[]),
        severity="error",
        says="numpy for cpython-38",
        remedy="edit-path",
    ),
]
