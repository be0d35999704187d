"""What the kernel shows of NVIDIA's cards and driver. Nothing here calls into the driver."""

import os
import re
import sys
from typing import List, Optional

from .common import Facts, entries, read

_PCI = "/sys/bus/pci/devices"
_NVIDIA, _DISPLAY_CLASS = "0x10de", "0x03"
_KEPT_MESSAGES = 30


def record() -> Facts:
    if sys.platform == "win32":
        from . import windows

        return windows.kernel()
    banner = read("/proc/driver/nvidia/version") or ""
    version = re.search(r"NVRM version:.*?\s(\d+\.\d+(\.\d+)?)\s", banner)
    nodes = ["/dev/" + name for name in entries("/dev") if re.match(r"nvidia(ctl|-uvm|\d+)$", name)]
    cards = _cards()
    return {
        "module_version": version.group(1) if version else None,
        "device_nodes": {node: os.access(node, os.R_OK | os.W_OK) for node in nodes},
        "cards": cards,
        "messages": _driver_messages() if cards or banner else None,
    }


def _cards() -> Optional[List[Facts]]:
    if not os.path.isdir(_PCI):
        return None
    cards = []
    for address in entries(_PCI):
        folder = os.path.join(_PCI, address)
        vendor = (read(folder + "/vendor") or "").strip()
        if vendor == _NVIDIA and (read(folder + "/class") or "").startswith(_DISPLAY_CLASS):
            bound = os.readlink(folder + "/driver") if os.path.islink(folder + "/driver") else ""
            device = (read(folder + "/device") or "").strip() or None
            driver = os.path.basename(bound) or None
            cards.append({"address": address, "driver": driver, "device": device})
    return cards


def _driver_messages() -> Optional[List[str]]:
    """The driver's lines in the kernel log, which only root may read on most systems."""
    try:
        log = os.open("/dev/kmsg", os.O_RDONLY | os.O_NONBLOCK)
    except OSError:
        return None
    messages = []
    try:
        for _ in range(200000):
            try:
                chunk = os.read(log, 8192)
            except BrokenPipeError:  # older records were overwritten meanwhile
                continue
            if not chunk:
                break
            messages += re.findall(r"NVRM: [^\n]{,300}", chunk.decode("ascii", "replace"))
    except OSError:  # the end of the log
        pass
    finally:
        os.close(log)
    # One of each kind, so that a flood of harmless ones cannot push a grave one out.
    kinds = {message.partition(",")[0]: message for message in messages}
    return list(kinds.values())[-_KEPT_MESSAGES:]
