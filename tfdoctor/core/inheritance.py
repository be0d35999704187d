"""The variables and ignored signals that tfdoctor was started with.

The launcher's bash sets PWD and SHLVL. Python sets LC_CTYPE under the C locale, and ignores SIGPIPE
and SIGXFSZ. None of that may reach a program that tfdoctor starts for the user.
"""

import os
import signal
import sys
from contextlib import suppress

_GIVEN, _IGNORED = b"_TFDOCTOR_GIVEN_", "_TFDOCTOR_IGNORED"

ignored_signals: set[int] = set()


def take_over() -> None:
    """Afterwards `os.environ` is the user's own, and `ignored_signals` is filled."""
    if sys.platform == "win32":
        return
    mask = os.environ.pop(_IGNORED, None)
    ignored_signals.update(_ignored_at_start(int(mask or "0", 16)))
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # ignored, it would hide our children's statuses
    with suppress(OSError):  # only Linux keeps the variables that a process was given
        _restore_variables(_noted_entries() if mask else _own_entries())


def _ignored_at_start(mask: int) -> set[int]:
    by_python = {signal.SIGPIPE, signal.SIGXFSZ}
    now = {each for each in signal.valid_signals() if signal.getsignal(each) == signal.SIG_IGN}
    return {each for each in now if each not in by_python or mask >> (each - 1) & 1}


def _noted_entries() -> list[bytes]:
    """By the launcher."""
    entries: list[bytes] = []
    while (entry := os.environb.get(b"%s%d" % (_GIVEN, len(entries)))) is not None:
        entries.append(entry)
    return entries


def _own_entries() -> list[bytes]:
    with open("/proc/self/environ", "rb") as file:
        return file.read().split(b"\0")


def _restore_variables(entries: list[bytes]) -> None:
    """An entry that is only a name keeps its present value."""
    present = dict(os.environb)
    for name in filter(None, present):
        del os.environb[name]
    for name, has_value, value in (entry.partition(b"=") for entry in entries):
        if name and (has_value or name in present):
            os.environb.setdefault(name, value if has_value else present[name])
