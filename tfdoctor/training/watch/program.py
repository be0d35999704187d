"""Starts the program so that it loads the hook, and waits for it to end."""

import os
import stat
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tfdoctor.agent.hook.injection import variables_to_add
from tfdoctor.collect.find_python import user_variables
from tfdoctor.core.errors import TfdoctorError
from tfdoctor.training.watch.log import STDERR, Log
from tfdoctor.training.watch.log_file import LogFile
from tfdoctor.training.watch.relay import Relay
from tfdoctor.training.watch.signals import SignalForwarder
from tfdoctor.training.watch.starting import start


class Program:
    """Its standard error may wait in a pipe until `log` is started."""

    def __init__(self, command: Sequence[str], spool: Path | None) -> None:
        variables = user_variables()
        if spool:
            variables |= variables_to_add(command, variables, str(spool))
        self.log = _open_log(spool)
        self._signals = SignalForwarder(self.log.copy_size)
        options = self.log.redirections | self._signals.popen_options()
        try:
            self._process = start(command, variables, **options)
        except TfdoctorError:
            self.close()
            raise
        self.pid = self._process.pid
        self._signals.attach(self._process)
        self._waiter = threading.Thread(target=self._process.wait, daemon=True)
        self._waiter.start()

    def has_ended(self, within: float) -> bool:
        self._waiter.join(within)
        return not self._waiter.is_alive()

    def finish(self) -> int:
        """Wait for the program and its last output. Negative where a signal ended it."""
        while not self.has_ended(1):
            pass
        self.log.finish()
        return self._process.returncode

    def close(self) -> None:
        """Call this last: until then, a second signal cannot end tfdoctor before its report."""
        self.log.close()
        self._signals.close()


def _open_log(spool: Path | None) -> Log:
    """The program keeps its own standard error, unless only a relay can read it."""
    if sys.platform == "win32":
        return Relay(spool)
    mode = os.fstat(STDERR).st_mode
    if stat.S_ISREG(mode):
        with suppress(OSError):
            return LogFile(spool)
    is_device = stat.S_ISCHR(mode) and not os.isatty(STDERR)
    return Log(spool) if is_device else Relay(spool)
