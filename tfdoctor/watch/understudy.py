"""A shell that waits for tfdoctor to go, even by SIGKILL, and then does what is left to do."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from tfdoctor.watch.signals import helper_variables

_STDERR = 2
# Its standard input ends when we do. The program's stream comes as its standard error.
_SCRIPT = """
trap '' HUP INT QUIT TERM USR1 USR2 ALRM XCPU
read -r line
[ -z "$1" ] || rm -rf -- "$1" 2>/dev/null
exec cat <&2 2>/dev/null
"""


class Understudy:
    """It removes the folder `spool`, and copies `stream` to standard error."""

    def __init__(self, spool: Path | None, stream: int | None) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        if sys.platform == "win32":
            return
        with suppress(OSError):
            self._process = subprocess.Popen(
                ["/bin/sh", "-c", _SCRIPT, "sh", spool or ""],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL if stream is None else _STDERR,
                stderr=subprocess.DEVNULL if stream is None else stream,
                env=helper_variables(),
                cwd="/",
                start_new_session=True,
            )

    def take_over(self) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.close()

    def dismiss(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
