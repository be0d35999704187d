"""Children that start as a fork of the agent, on Linux."""

import os
import select
import signal
from typing import List, Optional, Tuple

from . import ulimits
from .process import STOP_SIGNALS, Job, Process, die_with, forbid_core_dumps, how_it_ended, work


class Forked(Process):
    _all_pipes: List[int] = []  # noqa: RUF012 (the probe's ends of all children's pipes)

    def __init__(self, job: Job) -> None:
        self._messages, message_end = os.pipe()
        self._output, output_end = os.pipe()
        self._ending: Optional[str] = None
        self._all_pipes += (self._messages, self._output)
        parent = os.getpid()
        self._pid = os.fork()
        if not self._pid:
            work(job, message_end, lambda: _isolate_fork(parent, output_end, self._all_pipes))
        for descriptor in (message_end, output_end):
            os.close(descriptor)
        self._open_pipes = [self._messages, self._output]
        self._unclosed = list(self._open_pipes)
        for descriptor in self._open_pipes:
            os.set_blocking(descriptor, False)

    @staticmethod
    def pause(processes: List["Forked"]) -> None:
        pipes = [pipe for process in processes for pipe in process._open_pipes]
        dying = any(not process._open_pipes for process in processes)
        select.select(pipes, [], [], 0.002 if dying else 0.1)

    def ending(self) -> Optional[str]:
        if self._ending is None:
            try:
                reaped, status, usage = os.wait4(self._pid, os.WNOHANG)
                if reaped:
                    self._ending = _ending_of(status, usage.ru_utime + usage.ru_stime)
            except ChildProcessError:  # a signal came between reaping it and noting that
                self._ending = how_it_ended(0)
        return self._ending

    def read(self) -> Tuple[bytes, bytes]:
        # Messages first: what was printed before the last of them is then in its pipe.
        return self._read(self._messages), self._read(self._output)

    def kill(self) -> None:
        for kill in (os.killpg,) if self._ending else (os.killpg, os.kill):
            try:  # noqa: SIM105 (contextlib costs start-up time)
                kill(self._pid, signal.SIGKILL)
            except OSError:
                pass
        while self._unclosed:  # a signal can cut this short, and then it is called again
            descriptor = self._unclosed.pop()
            self._all_pipes.remove(descriptor)
            os.close(descriptor)

    def _read(self, descriptor: int) -> bytes:
        if descriptor not in self._open_pipes:
            return b""
        try:
            data = os.read(descriptor, 1 << 20)
        except BlockingIOError:
            return b""
        if not data:
            self._open_pipes.remove(descriptor)
        return data


def _ending_of(status: int, cpu_seconds: float) -> str:
    if not os.WIFSIGNALED(status):
        return how_it_ended(os.WEXITSTATUS(status))
    # At a hard limit on CPU time, the kernel sends SIGKILL in the place of SIGXCPU.
    limit = ulimits.record().get("cpu_seconds")
    used_up = limit is not None and cpu_seconds > 0.8 * limit["soft"]
    return "SIGXCPU" if used_up else how_it_ended(-os.WTERMSIG(status))


def _isolate_fork(parent: int, output: int, inherited: List[int]) -> None:
    while inherited:  # they would count against the job's own `ulimit -n`
        os.close(inherited.pop())
    for number in (*STOP_SIGNALS, signal.SIGALRM):
        signal.signal(number, signal.SIG_DFL)
    os.setpgid(0, 0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(output, 1)
    os.dup2(output, 2)
    forbid_core_dumps()
    die_with(parent, signal.SIGKILL)
