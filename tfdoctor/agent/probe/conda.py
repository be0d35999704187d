"""What conda, mamba or pixi recorded about the environment."""

import json
import os
import re
from typing import Any, List, Optional

from ..shared.common import Facts, describe, entries, read

LARGEST_RECORD = 1 << 26
# Records list every file and can be large, so only these are opened. The rest are known by name.
_OPENED = re.compile(
    r"(lib)?tensorflow|_tflow_select|python$|numpy|keras|(lib)?protobuf|libabseil|libgrpc|grpcio"
    r"|h5py|hdf5|ml_dtypes|cud(a|nn)|libcu(blas|dnn|fft|rand|solver|sparse)|nccl|mkl$|.*openmp"
    r"|libstdcxx|libgomp"
)
_PLATFORM = re.compile(r"noarch|(linux|osx|win)-\w+")
# A channel's name is made of words. Anything else in its address may be a token.
_WORD = re.compile(r"[A-Z]?[a-z]{0,15}\d{0,4}|[a-z0-9]{1,6}|[A-Z]{1,10}")
_LONGEST_NAME = 48


def record(prefix: str) -> Optional[Facts]:
    folder = os.path.join(prefix, "conda-meta")
    if not os.path.isdir(folder):
        return None
    names = [name for name in entries(folder) if name.endswith(".json") and name[0] != "."]
    return {
        "prefix": prefix,
        "pixi_manifest": _pixi_manifest(prefix),
        "packages": [read_record(os.path.join(folder, n)) for n in names if n.count("-") >= 2],
    }


def read_record(path: str) -> Facts:
    name, version, build = os.path.basename(path)[: -len(".json")].rsplit("-", 2)
    facts: Facts = {"name": name, "version": version, "build": build}
    if not _OPENED.match(name):
        return facts
    try:
        data = json.loads((read(path, LARGEST_RECORD) or "").lstrip("\ufeff"))
        if not isinstance(data, dict):
            raise ValueError("the record is not an object")
    except (ValueError, RecursionError) as error:
        return dict(facts, unreadable=describe(error))
    facts["channel"] = channel_path(data.get("url"), True) or channel_path(data.get("channel"))
    if "tensorflow" in name:
        # A dependency may start with its channel's address.
        facts["depends"] = [each.rpartition("::")[2] for each in _texts(data.get("depends"))]
    return facts


def channel_path(address: Any, ends_in_file: bool = False) -> Optional[str]:
    """The end of the path, such as "conda-forge" or "pkgs/main". Host and token stay behind."""
    if not isinstance(address, str):
        return None
    path = re.sub(r"^\w+://(.*@)?[^/]*|[?#].*", "", address, flags=re.DOTALL)
    path = re.sub(r"(^|/)(t|tokens?|keys?|auth)/[^/]+|/label/[^/]+", "", path)
    parts = [part for part in path.split("/") if part]
    if ends_in_file:
        parts = parts[:-1]
    if parts and _PLATFORM.fullmatch(parts[-1]):
        parts.pop()
    parts = [part for part in parts if _is_name(part)]
    return "/".join(parts[-2:] if parts[-2:-1] == ["pkgs"] else parts[-1:]) or None


def _is_name(part: str) -> bool:
    return len(part) <= _LONGEST_NAME and all(map(_WORD.fullmatch, re.split(r"[-_.]", part)))


def _texts(value: Any) -> List[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def _pixi_manifest(prefix: str) -> Optional[str]:
    hidden = os.path.dirname(os.path.dirname(prefix))
    if os.path.basename(hidden) == ".pixi":
        for name in ("pixi.toml", "pyproject.toml"):
            if os.path.isfile(os.path.join(os.path.dirname(hidden), name)):
                return os.path.join(os.path.dirname(hidden), name)
    return None
