"""Finds the line of the user's program that led to a call."""

import functools
import os
import sys
from types import FrameType
from typing import Optional

_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
_HOOK = os.path.dirname(__file__) + os.sep
_FRAMEWORK = ("tensorflow", "keras", "tf_keras", "numpy", "absl", "wrapt", "optree", "six")


def user_line() -> Optional[str]:
    """The nearest line of the user's own, else of an installed package that is not TensorFlow."""
    frame: Optional[FrameType] = sys._getframe(1)
    fallback = None
    while frame is not None:
        owner = _owner(frame.f_code.co_filename)
        # AutoGraph's rewritten copy of a function has other line numbers, in a temporary file.
        if owner != "framework" and "ag__" not in frame.f_code.co_freevars:
            line = f"{frame.f_code.co_filename}:{frame.f_lineno}"
            if owner == "user":
                return line
            fallback = fallback or line
        frame = frame.f_back
    return fallback


@functools.lru_cache(maxsize=4096)
def _owner(filename: str) -> str:
    if filename.startswith((_HOOK, "<frozen")) or "__autograph_generated" in filename:
        return "framework"
    for folder in ("site-packages", "dist-packages"):
        _, found, inside = filename.rpartition(folder + os.sep)
        if found:
            return "framework" if inside.startswith(_FRAMEWORK) else "package"
    return "framework" if filename.startswith(_STANDARD_LIBRARY) else "user"
