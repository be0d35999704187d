"""A shell that waits for tfdoctor to end, even by SIGKILL, and then cleans up after it."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

_STDERR = 2
# Its standard input ends when we do. The program's stream comes as its standard error.
_SCRIPT = """
trap '' HUP INT QUIT TERM USR1 USR2 ALRM XCPU
read -r line
[ -z "$SPOOL" ] || rm -rf -- "$SPOOL" 2>/dev/null
exec cat <&2 2>/dev/null
"""


class CleanupProcess:
    """It removes the folder `spool`, and copies `stream` to standard error."""

    def __init__(self, spool: Path | None, stream: int | None) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        if sys.platform == "win32":
            return
        path = os.pathsep.join([os.defpath, os.environ.get("PATH", "")])
        with suppress(OSError):
            self._process = subprocess.Popen(
                ["/bin/sh", "-c", _SCRIPT],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL if stream is None else _STDERR,
                stderr=subprocess.DEVNULL if stream is None else stream,
                # In an argument, the folder's name would make `pkill -f tfdoctor` end this too.
                env={"PATH": path, "SPOOL": str(spool or "")},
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
