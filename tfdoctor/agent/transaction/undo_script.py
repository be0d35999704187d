"""Writes the script that undoes a change, into the folder of that change."""

import os
import shlex
import sys
from typing import Dict, List

from ..packing import script_for
from .common import write_safely

_UNDO_SCRIPT = """\
#!/bin/sh
# Undoes a fix by tfdoctor. It needs no network. Run it with: sh undo.sh
folder=$(dirname -- "$0")
for python in "$folder"/../../bin/python {pythons} python3; do
    if "$python" -I -S -c 'import json, subprocess, zipfile' 2>/dev/null; then
        exec "$python" -I -S "$folder/undo.py"
    fi
done
echo "tfdoctor: there is no working Python to run $folder/undo.py" >&2
exit 3
"""


def write_undo(folder: str, sources: Dict[str, str]) -> None:
    program = script_for(sources, "transaction.main", {"undo": True})
    write_safely(os.path.join(folder, "undo.py"), program)
    pythons = shlex.quote(sys.executable)
    write_safely(os.path.join(folder, "undo.sh"), _UNDO_SCRIPT.format(pythons=pythons))


def undo_words(folder: str) -> List[str]:
    if sys.platform == "win32":
        return [sys.executable, os.path.join(folder, "undo.py")]
    return ["sh", os.path.join(folder, "undo.sh")]
