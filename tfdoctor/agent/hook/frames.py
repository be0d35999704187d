"""Finds the line of the user's program that led to a call."""

import functools
import os
import sys
from types import FrameType
from typing import Iterator, Optional

_STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep
_AGENT = os.path.dirname(os.path.dirname(__file__)) + os.sep
# TensorFlow, Keras, their official parts, and what they depend on. Whole names are compared,
# because the user's own package may well be called keras_something.
_FRAMEWORK = """
    tensorflow tensorflow_core tensorflow_estimator tensorflow_addons tensorflow_datasets
    tensorflow_hub tensorflow_io tensorflow_probability tensorflow_text tensorboard
    keras tf_keras keras_applications keras_preprocessing keras_cv keras_hub keras_nlp keras_tuner
    absl astor astunparse flatbuffers gast google grpc h5py markdown_it ml_dtypes namex numpy
    opt_einsum optree packaging pasta pygments requests rich scipy six termcolor tree
    typing_extensions urllib3 wrapt
"""


def user_line() -> Optional[str]:
    """The innermost line that belongs neither to Python nor to the framework."""
    frame = next(user_frames(sys._getframe(1)), None)
    return place(frame) if frame else None


def user_frames(frame: Optional[FrameType]) -> Iterator[FrameType]:
    """From `frame` outwards."""
    while frame is not None:
        code = frame.f_code
        # AutoGraph's rewritten copy of a function has other line numbers, in a temporary file.
        if is_users(code.co_filename) and "ag__" not in code.co_freevars:
            yield frame
        frame = frame.f_back


def place(frame: FrameType) -> str:
    return f"{frame.f_code.co_filename}:{frame.f_lineno}"


@functools.lru_cache(maxsize=4096)
def is_users(filename: str) -> bool:
    if filename.startswith((_AGENT, "<frozen", "<__array")) or "__autograph_generated" in filename:
        return False
    for folder in ("site-packages", "dist-packages"):
        _, found, inside = filename.rpartition(folder + os.sep)
        if found:
            return os.path.splitext(inside.split(os.sep)[0])[0] not in _FRAMEWORK.split()
    return not filename.startswith(_STANDARD_LIBRARY)
