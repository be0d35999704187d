"""Asks NVML about every card, including those that CUDA_VISIBLE_DEVICES hides."""

import os
import re
from typing import Any, List, Optional, Tuple

from ..shared.common import Facts, read
from ..shared.process import Channel
from .platform_loader import NVML, Loader

_GPU_IS_LOST, _RESET_REQUIRED = 15, 16


def ask_nvml(channel: Channel, rules: Tuple[List[str], int]) -> None:
    channel.step("open " + NVML)
    library = Loader(*rules).open(NVML)
    channel.record(library=library)
    if library["state"] != "loaded":
        return
    # It asks for the same soname, so it gets the copy that TensorFlow would.
    from . import pynvml

    channel.step("nvmlInit")
    try:
        pynvml.nvmlInit()
    except pynvml.NVMLError as error:
        channel.record(init=error.value)
        return
    system = _Queries(pynvml)
    channel.record(init=0, driver_version=_text(system.ask("nvmlSystemGetDriverVersion")))
    devices = []
    for index in range(system.ask("nvmlDeviceGetCount") or 0):
        channel.step("GPU {}".format(index))
        devices.append(_device(_Queries(pynvml), index))
    channel.record(devices=devices)


class _Queries:
    """A query that this card or driver lacks gives None. A lost card is remembered."""

    def __init__(self, pynvml: Any) -> None:
        self._pynvml = pynvml
        self.fault: Optional[int] = None

    def ask(self, function: str, *arguments: Any) -> Any:
        try:
            return getattr(self._pynvml, function)(*arguments)
        except self._pynvml.NVMLError as error:
            if error.value in (_GPU_IS_LOST, _RESET_REQUIRED):
                self.fault = error.value
        except AttributeError:
            pass
        return None


def _device(nvml: _Queries, index: int) -> Facts:
    handle = nvml.ask("nvmlDeviceGetHandleByIndex", index)
    if handle is None:
        return {"index": index, "fault": nvml.fault}

    def ask(query: str, *arguments: Any) -> Any:
        return nvml.ask("nvmlDeviceGet" + query, handle, *arguments)

    memory, pci = ask("MemoryInfo"), ask("PciInfo")
    capability, mig = ask("CudaComputeCapability"), ask("MigMode")
    slowdown = ask("CurrentClocksEventReasons")
    processes = ask("ComputeRunningProcesses")
    return {
        "index": index,
        "name": _text(ask("Name")),
        "uuid": _text(ask("UUID")),
        "pci": _text(pci.busId) if pci else None,
        "capability": "{}.{}".format(*capability) if capability else None,
        "memory": memory.total if memory else None,
        "memory_free": memory.free if memory else None,
        "compute_mode": ask("ComputeMode"),
        "mig": bool(mig[0]) if mig else None,
        "temperature": ask("Temperature", 0),
        "uncorrected_errors": ask("TotalEccErrors", 1, 0),  # uncorrected, since the driver loaded
        "slowdown": ask("CurrentClocksThrottleReasons") if slowdown is None else slowdown,
        "processes": None if processes is None else [_process(each) for each in processes],
        "fault": nvml.fault,
    }


def _process(process: Any) -> Facts:
    return {"pid": process.pid, "name": program_name(process.pid), "memory": process.usedGpuMemory}


def program_name(pid: int) -> Optional[str]:
    """Without the arguments that some programs put in their title."""
    title = read(os.path.join("/proc", str(pid), "comm")) or ""
    return re.split(r"[\s=]|://", title)[0] or None


def _text(value: Any) -> Optional[str]:
    return value.decode("utf-8", "replace") if isinstance(value, bytes) else value
