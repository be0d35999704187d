"""Packages on PYTHONPATH whose compiled parts were built for another Python."""

import os
import re
from importlib.machinery import EXTENSION_SUFFIXES
from typing import Iterator, List, Optional

from ..shared.common import Facts, entries, path_variable
from .modules import module_file

# Those that have no pure-Python code to fall back on.
_COMPILED = ("numpy", "ml_dtypes", "h5py", "optree", "scipy", "pandas")
_TAGGED = re.compile(r"\.(?:cpython-|cp)\d+[^.]*\.(?:so|pyd)$")


def record(search_path: List[str]) -> List[Facts]:
    named = [entry for entry in path_variable("PYTHONPATH") if entry]
    found = (_examine(module, search_path, named) for module in _COMPILED if named)
    return [each for each in found if each]


def _examine(module: str, search_path: List[str], named: List[str]) -> Optional[Facts]:
    package = os.path.dirname(module_file(module, search_path) or "")
    folder = os.path.dirname(package)
    leading_here = [entry for entry in named if os.path.abspath(entry) == folder]
    if not leading_here or os.path.basename(package) != module:
        return None
    suffixes = sorted(set(_suffixes(package)))
    if not suffixes or set(suffixes) & set(EXTENSION_SUFFIXES):
        return None
    rest = [entry for entry in search_path if entry != folder]
    return {
        "module": module,
        "folder": folder,
        "entries": leading_here,
        "built_for": suffixes[0].split(".")[1],
        "hides": module_file(module, rest),
    }


def _suffixes(package: str) -> Iterator[str]:
    """Of the extension modules in the package and in its direct subpackages."""
    for name in entries(package):
        for file in (name, *entries(os.path.join(package, name))):
            tagged = _TAGGED.search(file)
            if tagged:
                yield tagged.group()
