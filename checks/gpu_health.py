"""Cards that are busy or failing."""

import re
from collections.abc import Iterator

from tfdoctor.core.model import Finding
from tfdoctor.core.remedies import Advice, Remedy, SetVariable
from tfdoctor.core.snapshot import Snapshot
from tfdoctor.core.snapshot.machine import Gpu
from tfdoctor.core.wording import MIB, counted, listed, size
from tfdoctor.diagnosis.registry import Skip, check
from tfdoctor.knowledge.causes import finding
from tfdoctor.knowledge.facts.gpus import listed_gpus, nvml_twin
from tfdoctor.knowledge.facts.machine import in_job
from tfdoctor.knowledge.remedies import admin
from tfdoctor.knowledge.remedies.tensorflow import as_alternative

from ._platforms import WITHOUT_CUDA
from ._shared import cuda_build

_BUSY_SHARE = 0.7
_LEAST_TO_START = 600 * MIB  # a context and cuDNN's handles
_EXCLUSIVE = 3
_FAULTS = {15: "has fallen off the bus", 16: "needs a reset"}
_CRITICAL_XIDS = (48, 62, 64, 74, 79, 95, 119, 120, 140, 143)
_SLOWDOWNS = {0x08: "hardware slowdown", 0x20: "heat", 0x40: "heat", 0x80: "the power brake"}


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


@check("gpu-hardware-fault", not_on=WITHOUT_CUDA)
def gpu_hardware_fault(snapshot: Snapshot) -> Iterator[Finding]:
    gpus = (snapshot.nvml and snapshot.nvml.devices) or ()
    messages = (snapshot.kernel and snapshot.kernel.messages) or ()
    lost = snapshot.nvml.init if snapshot.nvml else None
    if not gpus and not messages and lost not in _FAULTS:
        raise Skip("neither NVML nor the kernel log reports on a GPU")
    reset = [admin.reset_gpu()]
    if lost in _FAULTS:
        yield finding("gpu-hardware-fault", f"A GPU {_FAULTS[lost or 0]}", [], reset)
    for gpu in gpus:
        name = f"GPU {gpu.index} ({gpu.name})" if gpu.name else f"GPU {gpu.index}"
        if gpu.fault in _FAULTS:
            yield finding("gpu-hardware-fault", f"{name} {_FAULTS[gpu.fault or 0]}", [], reset)
        if gpu.uncorrected_errors:
            errors = counted(gpu.uncorrected_errors, "uncorrected ECC error")
            summary = f"{name} has had {errors} since the driver loaded"
            yield finding("gpu-hardware-fault", summary, [], reset)
        if reasons := {why: None for bit, why in _SLOWDOWNS.items() if bit & (gpu.slowdown or 0)}:
            yield finding(
                "gpu-hardware-fault",
                f"{name} is slowed down by {listed(reasons)}",
                [f"now: {gpu.temperature} C"] if gpu.temperature is not None else [],
                [Advice("check its cooling and its power supply", "admin")],
                severity="warning",
            )
    for message in messages:
        xid = re.search(r"Xid \([^)]*\): (\d{1,4})\b", message)
        if xid and int(xid[1]) in _CRITICAL_XIDS:
            summary = f"The driver has logged the critical Xid {xid[1]}"
            yield finding("gpu-hardware-fault", summary, [f"kernel: {message}"], reset)


def _used_share(gpu: Gpu) -> float:
    return 1 - (gpu.memory_free or 0) / (gpu.memory or 1)


def _is_locked(gpu: Gpu) -> bool:
    """The server of NVIDIA's multi-process service holds a card in order to share it."""
    others = [p for p in gpu.processes or () if not (p.name or "").startswith("nvidia-cuda-mps")]
    return gpu.compute_mode == _EXCLUSIVE and bool(others)
