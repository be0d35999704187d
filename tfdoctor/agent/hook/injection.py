"""The variables that bring the hook into a command's Python, and that nothing else will notice.

PYTHONPATH is the only way into a Python that needs no change to its files. The hook takes itself
off again at once, but a script that starts Python sees the variable before that.
"""

import os
from typing import Dict, Mapping, Optional, Sequence

from .command_analysis import Survey, find_program

_HERE = os.path.dirname(os.path.abspath(__file__))
_STARTUP = os.path.join(_HERE, "startup")
_EMPTY = os.path.join(_STARTUP, "empty")


def variables_to_add(
    command: Sequence[str], variables: Mapping[str, str], spool: str, folder: Optional[str] = None
) -> Dict[str, str]:
    """`folder` is the one in which the command starts."""
    seen = Survey(command, variables, folder or os.curdir)
    if not seen.starts_python:
        return {}
    if not seen.may_use_pythonpath:
        theirs = variables.get("PYTHONPATH")
        entries = [_STARTUP]
        if theirs is not None or seen.extends_pythonpath:
            entries.append(theirs or _EMPTY)
        return {"PYTHONPATH": os.pathsep.join(entries), "TFDOCTOR_SPOOL": spool}
    if seen.locates_python or "PATH" not in variables or not os.path.exists("/bin/bash"):
        return {}
    shims = [
        os.path.join(_HERE, "path_shim", name)
        for name in ("python", "python3")
        if find_program(name, variables)
    ]
    return {"PATH": os.pathsep.join([*shims, variables["PATH"]]), "TFDOCTOR_SPOOL": spool}
