"""The variables that a shell would have after activating an environment.

It follows `conda activate` without running conda, which a node or a cron job may not have.
"""

import json
import os
import shlex
import shutil
import sys
from typing import Dict, List, Mapping, Optional

from . import Refusal
from .ownership import Guard
from .sourcing import SCRIPT_SUFFIX, after_running, sourcing

Variables = Dict[str, str]

_UNSET = "***unset***"  # what `conda env config vars unset` leaves in place of a value
_ON_PATH = ["bin"]
if sys.platform == "win32":
    _ON_PATH = ["", r"Library\mingw-w64\bin", r"Library\usr\bin", r"Library\bin", "Scripts", "bin"]


def activated(prefix: str, variables: Mapping[str, str], guard: Guard) -> Variables:
    if os.path.isdir(os.path.join(prefix, "conda-meta")):
        return _with_conda_environment(prefix, dict(variables), guard)
    return _with_venv(prefix, dict(variables), guard)


def _with_venv(prefix: str, variables: Variables, guard: Guard) -> Variables:
    """A conda environment stays active under it, as it does in a shell."""
    name = r"Scripts\activate.bat" if sys.platform == "win32" else "bin/activate"
    script = os.path.join(prefix, name)
    if not (os.path.isfile(script) and os.path.isfile(os.path.join(prefix, "pyvenv.cfg"))):
        return variables
    guard.files(script)
    _replace_on_path(variables, variables.get("VIRTUAL_ENV"), None)
    return after_running([sourcing(script)], variables, prefix)


def _with_conda_environment(prefix: str, variables: Variables, guard: Guard) -> Variables:
    active = variables.get("CONDA_PREFIX")
    is_active = active is not None and os.path.realpath(active) == os.path.realpath(prefix)
    level = variables.get("CONDA_SHLVL", "")
    level_below = int(level) - 1 if level.isdecimal() else 0
    # Check every file first, so that no script has run if one of them is refused.
    entering = [sourcing(script) for script in _scripts(prefix, "activate.d", guard)]
    configured = _configured(prefix, guard)
    pixi_hook = _pixi_hook(prefix, variables, guard)
    if active:
        leaving = [sourcing(script) for script in _scripts(active, "deactivate.d", guard)]
        to_forget = {} if is_active else _configured(active, guard)
        variables = after_running(leaving[::-1], variables, active)
        for name in to_forget:
            variables.pop(name, None)
            earlier = variables.pop(f"__CONDA_SHLVL_{level_below}_{name}", None)
            if earlier is not None:
                variables[name] = earlier
    if pixi_hook:
        _replace_on_path(variables, active, None)
        for name in ("CONDA_PREFIX", "CONDA_SHLVL"):
            variables.pop(name, None)
        return after_running([pixi_hook], variables, prefix)
    _replace_on_path(variables, active, prefix)
    if is_active:  # what the user has set since then stays, as it does with conda
        return after_running(entering, {**configured, **variables}, prefix)
    variables.update(configured, CONDA_PREFIX=prefix, CONDA_DEFAULT_ENV=_name_of(prefix))
    variables["CONDA_SHLVL"] = str(level_below + 2 if active else 1)
    if active:
        variables[f"CONDA_PREFIX_{level_below + 1}"] = active
    return after_running(entering, variables, prefix)


def _scripts(prefix: str, folder_name: str, guard: Guard) -> List[str]:
    folder = os.path.join(prefix, "etc", "conda", folder_name)
    guard.files(folder)
    return [path for path in _entries(folder) if path.endswith(SCRIPT_SUFFIX)]


def _configured(prefix: str, guard: Guard) -> Variables:
    """The variables that packages set, overridden by those of `conda env config vars`."""
    of_packages = os.path.join(prefix, "etc", "conda", "env_vars.d")
    state = os.path.join(prefix, "conda-meta", "state")
    guard.files(os.path.dirname(state), state, of_packages, *_entries(of_packages))
    values: Variables = {}
    for path in filter(os.path.isfile, [*_entries(of_packages), state]):
        try:
            with open(path, "rb") as file:
                data = json.loads(file.read())
            listed = data.get("env_vars", {}) if path == state else data
            values.update((name.upper(), str(value)) for name, value in listed.items())
        except (OSError, ValueError, AttributeError, RecursionError) as error:
            raise Refusal(f"cannot read the variables in {path}: {error}") from error
    return {
        name: value
        for name, value in values.items()
        if value != _UNSET and name != "PATH" and "=" not in name and "\0" not in name + value
    }


def _pixi_hook(prefix: str, variables: Variables, guard: Guard) -> Optional[str]:
    """A pixi project has variables and scripts in its manifest too, so pixi itself is asked."""
    project, marker, name = prefix.rpartition("/.pixi/envs/")
    pixi = shutil.which(variables.get("PIXI_EXE") or "pixi", path=variables.get("PATH"))
    if not (marker and pixi and os.path.isfile(os.path.join(project, "pixi.lock"))):
        return None
    guard.files(pixi, *(os.path.join(project, each) for each in ("pixi.toml", "pyproject.toml")))
    words = [pixi, "shell-hook", "--frozen", "--no-install", "--shell", "bash"]
    words += ["--manifest-path", project, "--environment", name]
    return 'hook=$({}) || exit; eval "$hook"'.format(" ".join(map(shlex.quote, words)))


def _replace_on_path(variables: Variables, old: Optional[str], new: Optional[str]) -> None:
    """The new environment's folders take the place of the old one's, or else come first."""
    entries = variables.get("PATH", os.defpath).split(os.pathsep)
    leaving = _path_folders(old)
    kept = [entry for entry in entries if entry not in leaving]
    place = next((index for index, entry in enumerate(entries) if entry in leaving), 0)
    variables["PATH"] = os.pathsep.join(kept[:place] + _path_folders(new) + kept[place:])


def _path_folders(prefix: Optional[str]) -> List[str]:
    return [os.path.normpath(os.path.join(prefix, name)) for name in _ON_PATH] if prefix else []


def _name_of(prefix: str) -> str:
    parent, name = os.path.split(prefix)
    if os.path.isdir(os.path.join(prefix, "condabin")) and os.path.basename(parent) != "envs":
        return "base"
    return name if os.path.basename(parent) == "envs" else prefix


def _entries(folder: str) -> List[str]:
    try:
        return [os.path.join(folder, name) for name in sorted(os.listdir(folder))]
    except OSError:
        return []
