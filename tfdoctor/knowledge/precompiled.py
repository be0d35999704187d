"""Results that are worked out when the package is built, because YAML is slow to read.

Each is stored under the checksum of its sources. After an edit it is simply not found.
"""

import json
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).with_name("_precompiled")
_IN_WHEEL = Path(__file__).parents[1] / "matrix.yaml"
MATRIX_FILE = _IN_WHEEL if _IN_WHEEL.is_file() else Path(__file__).parents[2] / "matrix.yaml"


def file_name(sources: Iterable[Path]) -> str:
    return f"{zlib.crc32(b''.join(path.read_bytes() for path in sources)):08x}.json"


def stored_for(*sources: Path) -> Any | None:
    try:
        return json.loads((FOLDER / file_name(sources)).read_bytes())
    except OSError:
        return None


def is_stored(source: Path) -> bool:
    return (FOLDER / file_name([source])).exists()
