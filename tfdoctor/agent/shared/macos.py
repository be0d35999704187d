"""What macOS says of the machine."""

import ctypes
import os
import sys
from typing import Optional

from .common import Facts


def host() -> Facts:
    uname = os.uname()
    # A Python built before macOS 11 is told 10.16, whatever the release.
    release = _text("kern.osproductversion")
    return {
        "name": uname.nodename,
        "system": "darwin",
        "machine": uname.machine,
        "kernel": uname.release,
        "title": "macOS {}".format(release) if release and release != "10.16" else "macOS",
        "cpu": _text("machdep.cpu.brand_string"),
        "memory": _number("hw.memsize"),
        "translated": _number("sysctl.proc_translated") == 1,  # Intel Macs lack the name
    }


def _text(name: str) -> Optional[str]:
    return _sysctl(name).rstrip(b"\0").decode("utf-8", "replace") or None


def _number(name: str) -> Optional[int]:
    value = _sysctl(name)
    return int.from_bytes(value, sys.byteorder) if value else None


def _sysctl(name: str) -> bytes:
    """Empty if it is unknown."""
    value = ctypes.create_string_buffer(256)
    size = ctypes.c_size_t(len(value))
    ask = ctypes.CDLL(None).sysctlbyname
    failed = ask(name.encode(), value, ctypes.byref(size), None, ctypes.c_size_t(0))
    return b"" if failed else value.raw[: size.value]
