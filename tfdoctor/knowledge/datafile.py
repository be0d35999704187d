"""Reads the YAML data that tfdoctor ships."""

from pathlib import Path
from typing import TypeVar

import msgspec

from tfdoctor.core.errors import TfdoctorError
from tfdoctor.knowledge.precompiled import stored_for

T = TypeVar("T")


class Entry(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """People type these, so a misspelt key is an error."""


def read_yaml(path: Path, kind: type[T]) -> T:
    try:
        if stored := stored_for(path):
            return msgspec.convert(stored, kind)
        return msgspec.yaml.decode(path.read_bytes(), type=kind)
    except (OSError, msgspec.DecodeError) as error:
        raise TfdoctorError(f"{path}: {' '.join(str(error).split())}") from error
