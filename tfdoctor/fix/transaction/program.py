"""Writes these modules as one program, for a plan's script and for the folder of a change."""

import json
import os
import pprint
import shlex
import sys
from typing import Dict, List

from .common import Data, write_safely

_UNDO_SCRIPT = """\
#!/bin/sh
# Takes back a fix by tfdoctor. It needs no network. Run it with: sh undo.sh
folder=$(dirname -- "$0")
for python in "$folder"/../../bin/python {pythons} python3; do
    if "$python" -I -S -c 'import json, subprocess, zipfile' 2>/dev/null; then
        exec "$python" -I -S "$folder/undo.py"
    fi
done
echo "tfdoctor: there is no working Python to run $folder/undo.py" >&2
exit 3
"""


def program_text(sources: Dict[str, str], request: Data) -> str:
    """It is ASCII throughout, and no text from the request can start a line."""
    boot = next(text for name, text in sources.items() if name.endswith(".boot"))
    lines = pprint.pformat(json.dumps(request), width=100)
    return (
        f"{boot}\n\nREQUEST = {lines}\n\nSOURCES = {pprint.pformat(sources, width=120)}\n\n"
        'start(SOURCES, __import__("json").loads(REQUEST))\n'
    )


def write_undo(folder: str, sources: Dict[str, str]) -> None:
    write_safely(os.path.join(folder, "undo.py"), program_text(sources, {"undo": True}))
    pythons = shlex.quote(sys.executable)
    write_safely(os.path.join(folder, "undo.sh"), _UNDO_SCRIPT.format(pythons=pythons))


def undo_words(folder: str) -> List[str]:
    if sys.platform == "win32":
        return [sys.executable, os.path.join(folder, "undo.py")]
    return ["sh", os.path.join(folder, "undo.sh")]
