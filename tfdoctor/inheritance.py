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
    ignored_signals.update(_ignored_at_start())
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # ignored, it would hide our children's statuses
    if entries := _given_entries():
        _restore_variables(entries)


def _ignored_at_start() -> set[int]:
    by_python = {signal.SIGPIPE, signal.SIGXFSZ}
    mask = int(os.environ.pop(_IGNORED, "0"), 16)
    now = {each for each in signal.valid_signals() if signal.getsignal(each) == signal.SIG_IGN}
    return {each for each in now if each not in by_python or mask >> (each - 1) & 1}


def _given_entries() -> list[bytes]:
    """From the launcher's notes, or without a launcher from Linux. Elsewhere there are none."""
    entries: list[bytes] = []
    while (entry := os.environb.get(b"%s%d" % (_GIVEN, len(entries)))) is not None:
        entries.append(entry)
    if not entries:
        with suppress(OSError), open("/proc/self/environ", "rb") as file:
            entries = file.read().split(b"\0")
    return entries


def _restore_variables(entries: list[bytes]) -> None:
    """An entry that is only a name keeps its present value."""
    present = dict(os.environb)
    for name in filter(None, present):
        del os.environb[name]
    for name, has_value, value in (entry.partition(b"=") for entry in entries):
        if name and (has_value or name in present):
            os.environb.setdefault(name, value if has_value else present[name])
