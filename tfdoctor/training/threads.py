"""When TensorFlow has too many compute threads. `run` and `bench` share this rule."""

from dataclasses import dataclass

from tfdoctor.agent.shared.limits import cpus_allowed
from tfdoctor.core.wording import counted

_OPENMP, _POOL_VARIABLE = "OMP_NUM_THREADS", "TF_NUM_INTRAOP_THREADS"
_POOLS = (_POOL_VARIABLE, "intra_op_parallelism_threads")


@dataclass(frozen=True)
class Setting:
    name: str
    count: int
    line: str | None = None


@dataclass(frozen=True)
class Threads:
    asked: tuple[Setting, ...] = ()
    most: int = 0
    openmp: str | None = None
    conda_package: str | None = None
    affinity: int | None = None


def cpus_for(threads: Threads, quota: float | None) -> int | None:
    return cpus_allowed(threads.affinity, quota)


def excessive_setting(threads: Threads, cpus: int) -> Setting | None:
    """Only threads that exist count: a stock build ignores OMP_NUM_THREADS.

    OpenMP's threads spin while they wait, so a few too many hurt. TensorFlow's threads sleep.
    """
    asked = {setting.name: setting for setting in threads.asked if setting.count}
    default = threads.affinity or cpus  # TensorFlow does not read a cgroup's CPU quota
    pool = next((asked[name] for name in _POOLS if name in asked), Setting(_POOL_VARIABLE, default))
    limits = [(pool, max(4 * cpus, cpus + 8))]
    if threads.openmp:
        limits.insert(0, (asked.get(_OPENMP, Setting(_OPENMP, default)), max(2 * cpus, cpus + 2)))
    return next((each for each, least in limits if least <= each.count <= threads.most), None)


def describe_excess(setting: Setting, threads: Threads, cpus: int) -> str:
    if setting in threads.asked:
        return f"{setting.name} is {setting.count}, but the process may use {counted(cpus, 'CPU')}"
    return f"TensorFlow starts threads for {setting.count} CPUs, but the quota allows {cpus}"


def build_evidence(threads: Threads) -> list[str]:
    if not threads.openmp:
        return []
    kind = "an MKL build, with Intel's" if threads.openmp == "intel" else "a build with GNU's"
    package = f" (conda's {threads.conda_package})" if threads.conda_package else ""
    return [f"build: this TensorFlow is {kind} OpenMP runtime{package}"]
