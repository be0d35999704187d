"""The C++ symbols that a library of custom ops takes from TensorFlow."""

import os
import re
import struct
from functools import lru_cache
from typing import List, Optional, Set, Tuple

from ..shared.common import Facts
from . import linkage
from .elf import ElfError, read_elf

_MOST_LIBRARIES = 3  # a package builds all of them against one TensorFlow
_DYNAMIC_SYMBOLS = 11
_GLOBAL = 1  # a weak symbol may stay undefined
_OF_TENSORFLOW = re.compile(rb"_ZN?K?(10tensorflow|3tsl|4absl)")


def first_missing(libraries: List[str], folder: str) -> Optional[Facts]:
    """A symbol that none of the binaries in TensorFlow's `folder` even names."""
    siblings = set(map(os.path.basename, libraries))
    try:
        binaries, problems = linkage.read_binaries(folder)
        plain = [path for path in sorted(libraries) if _needs_only_tensorflow(path, siblings)]
        if problems or not plain:
            return None
        # The framework is small, and has nearly all of them.
        owners = [binaries[role].path for role in sorted(binaries, key="framework".__ne__)]
        for path in plain[:_MOST_LIBRARIES] if _names_in(owners[0]) else ():
            for symbol in filter(_OF_TENSORFLOW.match, _undefined(path)):
                if not any(symbol + b"\0" in _names_in(owner) for owner in owners):
                    return {"file": path, "symbol": symbol.decode("ascii", "replace")}
    except (ElfError, OSError, struct.error, IndexError, OverflowError, ValueError):
        pass
    return None


def _needs_only_tensorflow(path: str, siblings: Set[str]) -> bool:
    needed = read_elf(path).needed
    return any("libtensorflow_framework" in name for name in needed) and not siblings & {*needed}


@lru_cache(maxsize=None)
def _names_in(path: str) -> bytes:
    return _tables(path)[1]


def _undefined(path: str) -> List[bytes]:
    symbols, names = _tables(path)
    return [
        names[start : names.index(b"\0", start)]
        for start, kind, section in struct.iter_unpack("<IBxH16x", symbols)
        if section == 0 and kind >> 4 == _GLOBAL
    ]


def _tables(path: str) -> Tuple[bytes, bytes]:
    """The dynamic symbols and their names."""
    with open(path, "rb") as file:

        def take(offset: int, length: int) -> bytes:
            file.seek(offset)
            return file.read(min(length, 1 << 27))

        table, count = struct.unpack("<40xQ12xH2x", take(0, 64))
        sections = list(struct.iter_unpack("<4xI16xQQI20x", take(table, 64 * count)))
        for kind, offset, length, link in sections:
            if kind == _DYNAMIC_SYMBOLS:
                return take(offset, length), take(*sections[link][1:3])
    return b"", b""
