"""The uv or pixi project that manages the environment. A fix lasts only if it goes through that."""

import json
import os
import re
import sys
from typing import List, Optional

from .common import Facts, read

_SECONDS_FOR_PIXI = 5


def uv_project() -> Optional[Facts]:
    """uv makes a project's environment in `.venv`, beside its lock file."""
    folder, name = os.path.split(sys.prefix)
    lock = read(os.path.join(folder, "uv.lock"), 1 << 26) if name == ".venv" else None
    if lock is None or not os.path.isfile(os.path.join(folder, "pyproject.toml")):
        return None
    own = [
        entry for entry in lock.split("[[package]]") if re.search(r'source = { \w+ = "\."', entry)
    ]
    listed = re.search(r"^dependencies = \[(.*?)^\]", "".join(own), re.M | re.S)
    declared = re.findall(r'name = "([^"]+)"', listed.group(1)) if listed else []
    return {"folder": folder, "declared": declared}


def pixi_project(pixi: Optional[str]) -> Optional[Facts]:
    """pixi's version, and what each feature of this environment declares."""
    hidden, environment = os.path.dirname(os.path.dirname(sys.prefix)), os.path.basename(sys.prefix)
    if pixi is None or os.path.basename(hidden) != ".pixi":
        return None
    where = ["--manifest-path", os.path.dirname(hidden)]
    try:
        info = json.loads(_printed_by([pixi, "info", "--json", *where]))
        (features,) = [e["features"] for e in info["environments_info"] if e["name"] == environment]
    except (ValueError, KeyError, TypeError):
        return None
    listing = _printed_by([pixi, "workspace", *where, "feature", "list", "--color", "never"])
    declared = {
        name: re.findall(r"[\w.-]+", " ".join(re.findall(r"dependencies: (.*)", body)))
        for name, body in re.findall(r"^- (\S+?):?\n((?: .*\n?)*)", listing, re.M)
    }
    return {
        "version": info.get("version"),
        "platform": info.get("platform"),
        "features": {name: declared.get(name, []) for name in features},
    }


def _printed_by(command: List[str]) -> str:
    import subprocess

    try:
        printed = subprocess.check_output(
            command, stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=_SECONDS_FOR_PIXI
        )
    except (OSError, subprocess.SubprocessError):
        return ""
    return printed.decode("utf-8", "replace")
