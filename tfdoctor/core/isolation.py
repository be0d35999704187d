"""Keeps the user's modules out of tfdoctor's own Python. They belong to the examined one.

This runs before the search path is safe, so it imports only what Python has already loaded.
"""

import os
import site
import sys

# What tfdoctor and its dependencies import, in any version that it allows.
LIBRARIES = (
    "ClusterShell annotated_doc charset_normalizer click colorama distro dockerfile_parse"
    " markdown_it mdurl msgspec packaging packaging_legacy_version pip_requirements_parser poetry"
    " pygments pyparsing rich shellingham tomli typer typing_extensions uv yaml"
)
_RUN_MODULE = (
    "import runpy, sys; _, module, *sys.path[:] = sys.argv;"
    " runpy.run_module(module, run_name='__main__')"
)


def arrange_path() -> None:
    """A folder of the user's may add what tfdoctor lacks, but never replaces what it has."""
    entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    try:
        folders = [os.path.abspath(entry) for entry in entries] if any(entries) else []
    except FileNotFoundError:  # the working folder has been deleted
        folders = list(filter(os.path.isabs, entries))
    if not sys.flags.isolated:  # on Windows, and under `python -m tfdoctor`
        own = os.path.normpath(os.path.join(os.path.abspath(__file__), "..", "..", ".."))
        sys.path.sort(key=lambda entry: entry in folders and entry != own)
        return
    if sys.base_prefix in site.PREFIXES and not os.environ.get("PYTHONNOUSERSITE"):
        folders.append(site.getusersitepackages())
    for folder in filter(os.path.isdir, folders):
        if folder not in sys.path and (_has_missing_library(folder) or has_plugin(folder)):
            sys.path.append(folder)


def helper_command(module: str) -> list[str]:
    """Runs one of tfdoctor's modules in another process, with the same libraries as this one."""
    return [sys.executable, "-I", "-S", "-c", _RUN_MODULE, module, *sys.path]


def _has_missing_library(folder: str) -> bool:
    """pip does not install a dependency that it finds in one of the user's folders."""
    from importlib.machinery import PathFinder

    offered = (name for name in LIBRARIES.split() if PathFinder.find_spec(name, [folder]))
    return any(not PathFinder.find_spec(name) for name in offered)


def has_plugin(folder: str) -> bool:
    from glob import escape, glob

    for path in glob(os.path.join(escape(folder), "*-info", "entry_points.txt")):
        try:
            with open(path, "rb") as file:
                entry_points = file.read()
        except OSError:
            continue
        is_another_tfdoctor = os.path.basename(os.path.dirname(path)).startswith("tfdoctor-")
        if b"[tfdoctor.checks]" in entry_points and not is_another_tfdoctor:
            return True
    return False
