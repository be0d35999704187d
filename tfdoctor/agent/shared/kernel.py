"""What the kernel shows of NVIDIA's cards and driver. Nothing here calls into the driver."""

import os
import re
import sys
from typing import List, Optional

from .common import Facts, entries, read

_PCI = "/sys/bus/pci/devices"
_NVIDIA, _GRAPHICS_CLASS, _VGA_CLASS = "0x10de", "0x03", "0x0300"


def record() -> Facts:
    if sys.platform == "win32":
        from . import windows

        return windows.kernel()
    banner = read("/proc/driver/nvidia/version") or ""
    version = re.search(r"NVRM version:.*?\s(\d+\.\d+(\.\d+)?)\s", banner)
    nodes = ["/dev/" + name for name in entries("/dev") if re.match(r"nvidia(ctl|-uvm|\d+)$", name)]
    cards = _cards()
    facts: Facts = {
        "module_version": version.group(1) if version else None,
        "device_nodes": {node: os.access(node, os.R_OK | os.W_OK) for node in nodes},
        "cards": cards,
    }
    if banner:
        facts["excluded"] = _excluded_count()
    if cards or banner:
        from . import kernel_log

        facts.update(kernel_log.record())
    return facts


def _excluded_count() -> int:
    """The cards that the driver was told to leave alone. The setting has an older name too."""
    settings = read("/proc/driver/nvidia/params") or ""
    lists = re.findall(r"^(?:ExcludedGpus|GpuBlacklist): (.*)", settings, re.MULTILINE)
    return len(set(re.findall(r"GPU-[\w-]+", " ".join(lists))))


def _cards() -> Optional[List[Facts]]:
    if not os.path.isdir(_PCI):
        return None
    cards = []
    for address in entries(_PCI):
        folder = os.path.join(_PCI, address)
        kind = read(folder + "/class") if _value(folder, "vendor") == _NVIDIA else None
        # With SR-IOV, each slice of a card has an address too, and a link to the card.
        if kind and kind.startswith(_GRAPHICS_CLASS) and not os.path.islink(folder + "/physfn"):
            bound = os.readlink(folder + "/driver") if os.path.islink(folder + "/driver") else ""
            cards.append(
                {
                    "address": address,
                    "driver": os.path.basename(bound) or None,
                    "device": _value(folder, "device"),
                    "is_vga": kind.startswith(_VGA_CLASS),
                    "is_boot_display": _value(folder, "boot_vga") == "1",
                }
            )
    return cards


def _value(folder: str, name: str) -> Optional[str]:
    return (read(os.path.join(folder, name), 64) or "").strip() or None
