"""Finds modules on disk, without importing them."""

from importlib.machinery import PathFinder
from typing import List, Optional


def module_file(name: str, search_path: List[str]) -> Optional[str]:
    """The file that `import name` would run, found without running anything."""
    for part in name.split("."):
        spec = PathFinder.find_spec(part, search_path)
        if spec is None:
            return None
        search_path = list(spec.submodule_search_locations or ())
    return spec.origin if spec and spec.has_location else None
