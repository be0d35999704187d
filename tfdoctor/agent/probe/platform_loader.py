"""This system's loader, and its names for libraries."""

import sys

if sys.platform == "win32":
    from .dlls import DRIVER, NVML, Loader, file_name, loader_of
else:
    from .loader import DRIVER, NVML, Loader, file_name, loader_of

__all__ = ["DRIVER", "NVML", "Loader", "file_name", "loader_of"]
