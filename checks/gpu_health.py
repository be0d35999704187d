"""Cards that are busy."""

from collections.abc import Iterator

from tfdoctor.core.model import Finding
from tfdoctor.core.remedies import Advice, Remedy, SetVariable
from tfdoctor.core.snapshot import Snapshot
from tfdoctor.core.snapshot.machine import Gpu
from tfdoctor.core.wording import MIB, listed, size
from tfdoctor.diagnosis.registry import Skip, check
from tfdoctor.knowledge.causes import finding
from tfdoctor.knowledge.facts.gpus import listed_gpus, nvml_twin
from tfdoctor.knowledge.facts.machine import in_job
from tfdoctor.knowledge.remedies.tensorflow import as_alternative

from ._shared import cuda_build

_BUSY_SHARE = 0.7
_LEAST_TO_START = 600 * MIB  # a context and cuDNN's handles
_EXCLUSIVE = 3


@check("gpu-held-by-other-process", needs=("driver", "nvml"))
def gpu_held_by_other_process(snapshot: Snapshot) -> Iterator[Finding]:
    cuda_build(snapshot)
    from_nvml = [nvml_twin(snapshot, gpu) for gpu in listed_gpus(snapshot)]
    gpus = [
        gpu
        for gpu in from_nvml
        if gpu and gpu.memory and gpu.memory_free is not None and not gpu.mig
    ]
    if not gpus:
        raise Skip("no GPU's memory could be read")
    held = [gpu for gpu in gpus if _is_locked(gpu) or _used_share(gpu) > _BUSY_SHARE]
    if not held:
        return
    first, free = held[0], [gpu for gpu in gpus if gpu not in held and gpu.uuid]
    processes = [process for gpu in held for process in gpu.processes or ()]
    holders = listed(f"{process.name or 'process'} (pid {process.pid})" for process in processes)
    remedies: list[Remedy] = [
        Advice(f"close {holders or 'the process that holds it'}, or wait for it to end")
    ]
    if free and not in_job(snapshot):
        text = f"use only GPU {listed(str(gpu.index) for gpu in free)}, which is free"
        chosen = SetVariable(text, "CUDA_VISIBLE_DEVICES", ",".join(gpu.uuid or "" for gpu in free))
        remedies = [chosen, *as_alternative(remedies)]
    full = _is_locked(first) or (first.memory_free or 0) < _LEAST_TO_START
    evidence = [f"also: GPU {gpu.index} has {size(gpu.memory_free or 0)} free" for gpu in held[1:]]
    if _is_locked(first):
        evidence.append("mode: exclusive, so only one process may use it")
    for process in processes[:5]:
        memory = f", {size(process.memory)}" if process.memory else ""
        evidence.append(f"held by: {process.name or 'process'} (pid {process.pid}){memory}")
    yield finding(
        "gpu-held-by-other-process",
        f"GPU {first.index} ({first.name}) is in use: {size(first.memory_free or 0)} of "
        f"{size(first.memory or 0)} is free",
        evidence,
        remedies,
        severity="error" if full and first is gpus[0] else "warning",
    )


def _used_share(gpu: Gpu) -> float:
    return 1 - (gpu.memory_free or 0) / (gpu.memory or 1)


def _is_locked(gpu: Gpu) -> bool:
    """The server of NVIDIA's multi-process service holds a card in order to share it."""
    others = [p for p in gpu.processes or () if not (p.name or "").startswith("nvidia-cuda-mps")]
    return gpu.compute_mode == _EXCLUSIVE and bool(others)
