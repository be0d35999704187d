"""Works out whether an argument of `diff` names a snapshot or a Python."""

import os
import shutil
from pathlib import Path

from tfdoctor.collect.find_python import Target, UnknownEnvironment, find_target
from tfdoctor.core.errors import InputError

# ELF, a script, Windows and the two kinds of Mach-O. On WSL's drives, every file is executable.
_PROGRAM_STARTS = (b"\x7fE", b"#!", b"MZ", b"\xcf\xfa", b"\xca\xfe")


def source_named_by(operand: str, trusted: bool) -> Target | Path:
    """A live target, or the file of a snapshot."""
    if operand == "-":
        return Path(operand)
    if os.path.isdir(operand):
        return find_target(env=os.path.abspath(operand), trusted=trusted)
    if _is_program(operand):
        return find_target(os.path.abspath(operand), trusted=trusted)
    if os.path.exists(operand):
        return Path(operand)
    if operand.startswith("python") and shutil.which(operand):
        return find_target(operand, trusted=trusted)
    if os.sep in operand or operand.endswith(".json"):
        raise InputError(f"{operand}: no such file or folder")
    try:
        return find_target(env=operand, trusted=trusted)
    except UnknownEnvironment as error:
        raise InputError(f"no snapshot, Python or environment is called {operand!r}") from error


def _is_program(path: str) -> bool:
    if not os.path.isfile(path):  # a pipe can be read only once
        return False
    try:
        with open(path, "rb") as file:
            return file.read(2) in _PROGRAM_STARTS
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
