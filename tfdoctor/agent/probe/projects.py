"""The uv or pixi project that manages the environment. A fix lasts only if it goes through that."""

import json
import os
import re
import sys
from typing import List, Optional

from ..shared.common import Facts, read

_SECONDS_FOR_PIXI = 5
_DEEPEST_PROJECT = 16  # folders between the working one and the project


def uv_project() -> Optional[Facts]:
    folder = _uv_project_folder()
    lock = read(os.path.join(folder, "uv.lock"), 1 << 26) if folder else None
    manifest = read(os.path.join(folder, "pyproject.toml")) if folder else None
    if lock is None or manifest is None:
        return None
    own = [
        entry for entry in lock.split("[[package]]") if re.search(r'source = { \w+ = "\."', entry)
    ]
    listed = re.search(r"^dependencies = \[(.*?)^\]", "".join(own), re.M | re.S)
    declared = re.findall(r'name = "([^"]+)"', listed.group(1)) if listed else []
    is_only_a_workspace = not re.search(r"^\s*\[project\]", manifest, re.M)
    return {"folder": folder, "declared": declared, "is_only_a_workspace": is_only_a_workspace}


def _uv_project_folder() -> Optional[str]:
    """A project's environment is `.venv` beside its lock file, unless a variable names another."""
    named = os.environ.get("UV_PROJECT_ENVIRONMENT") or ".venv"
    folders = [os.path.dirname(sys.prefix)]
    if named != ".venv":
        folders[:0] = (os.path.abspath((os.pardir + os.sep) * up) for up in range(_DEEPEST_PROJECT))
    for folder in folders:
        is_ours = os.path.realpath(os.path.join(folder, named)) == os.path.realpath(sys.prefix)
        if is_ours and os.path.isfile(os.path.join(folder, "uv.lock")):
            return folder
    return None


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
    bodies = dict(re.findall(r"^- (\S+?):?\n((?: .*\n?)*)", listing, re.M))

    def declared(kind: str) -> Facts:
        pattern = re.compile(r"^ +{}: (.*)".format(kind), re.M)
        lines = {name: " ".join(pattern.findall(bodies.get(name, ""))) for name in features}
        return {name: re.findall(r"[\w.-]+", line) for name, line in lines.items()}

    return {
        "version": info.get("version"),
        "platform": info.get("platform"),
        "features": declared("dependencies"),
        "pypi_features": declared("pypi-dependencies"),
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
