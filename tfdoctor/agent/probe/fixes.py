"""Whether a fix of this environment is running, or was killed before its end."""

import os
import sys
from typing import Optional

from ..shared.common import Facts


def unfinished_fix() -> Optional[Facts]:
    home = os.path.join(sys.prefix, "tfdoctor-undo")
    folder = os.path.join(home, "unfinished")
    if not os.path.isdir(folder):
        return None
    records = (os.path.join(folder, name) for name in ("before.json", "changed.json"))
    return {
        "folder": folder,
        "has_changed_files": any(map(os.path.exists, records)),
        "is_running": _is_locked(os.path.join(home, "lock")),
    }


def _is_locked(path: str) -> bool:
    try:
        with open(path, "rb") as file:
            if sys.platform == "win32":
                file.read(1)  # a locked byte cannot be read
            else:
                import fcntl

                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, PermissionError if os.name == "nt" else BlockingIOError)
    return False
