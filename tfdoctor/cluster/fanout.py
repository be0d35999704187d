"""Runs one command for each node through ClusterShell, and hands over each reply as it ends."""

import logging
import resource
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, cast

from ClusterShell.Task import task_self
from ClusterShell.Worker.Exec import ExecClient, ExecWorker
from ClusterShell.Worker.Ssh import SshClient

LARGEST_REPLY = 4 << 20
_FILES_PER_NODE, _SPARE_FILES = 3, 64
_CANCEL_SECONDS = 0.5


@dataclass
class Reply:
    node: str
    output: bytearray = field(default_factory=bytearray)
    errors: bytearray = field(default_factory=bytearray)
    exit_status: int | None = None  # None where it was cut off
    timed_out: bool = False

    @property
    def overflowed(self) -> bool:
        return len(self.output) + len(self.errors) > LARGEST_REPLY


class _BoundedClient(ExecClient):  # type: ignore[misc]
    """ClusterShell's own reading would keep a line of any length."""

    reply: Reply

    def _start(self) -> Any:
        self.reply = Reply(str(self.key))
        return super()._start()

    def _handle_read(self, sname: str) -> None:
        stream = self.reply.errors if sname == self.worker.SNAME_STDERR else self.reply.output
        stream += self._read(sname)
        if self.reply.overflowed:
            self.abort()

    def _close(self, abort: bool, timeout: bool) -> None:
        super()._close(abort, timeout)
        reply = self.reply
        del self.reply  # ClusterShell keeps every client until the end
        reply.timed_out = timeout
        reply.exit_status = None if abort else self.popen.returncode
        if not abort or timeout or reply.overflowed:  # any other abort is Ctrl-C
            self.worker.on_reply(reply)


class _SshClient(_BoundedClient, SshClient):  # type: ignore[misc]
    pass


class _LocalClient(_BoundedClient):
    def _build_cmd(self) -> tuple[list[str], None]:
        return cast(list[str], self.command), None

    def _close(self, abort: bool, timeout: bool) -> None:
        if abort and self.popen.poll() is None:
            # ClusterShell kills at once, which would leave srun's request in Slurm's queue.
            self.popen.terminate()
            give_up = time.monotonic() + _CANCEL_SECONDS
            while self.popen.poll() is None and time.monotonic() < give_up:
                time.sleep(0.005)
        super()._close(abort, timeout)


class SshWorker(ExecWorker):  # type: ignore[misc]
    """Its command is one string, for the node's shell."""

    SHELL_CLASS = _SshClient


class LocalWorker(ExecWorker):  # type: ignore[misc]
    """Its command is a list of words, which no shell reads."""

    SHELL_CLASS = _LocalClient


def run_on_nodes(
    worker_class: type[ExecWorker],
    commands: Iterable[tuple[str, str | list[str]]],
    script: bytes,
    seconds: float,
    fanout: int,
    on_reply: Callable[[Reply], None],
    **settings: object,
) -> None:
    """`settings` are those of a ClusterShell task. A node's `seconds` start with its turn."""
    logging.getLogger("ClusterShell").setLevel(logging.ERROR)  # a dead node is a broken pipe
    task = task_self()
    for name, value in {"fanout": _fanout_within_file_limit(fanout), **settings}.items():
        task.set_info(name, value)
    for node, command in commands:
        worker = worker_class(node, None, seconds, command=command, stderr=True)
        worker.on_reply = on_reply
        worker.write(script)
        worker.set_write_eof()
        task.schedule(worker)
    task.resume()


def _fanout_within_file_limit(fanout: int) -> int:
    """Raises the limit on open files as far as is needed and allowed."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    needed = fanout * _FILES_PER_NODE + _SPARE_FILES
    if soft == resource.RLIM_INFINITY or needed <= soft:
        return fanout
    granted = needed if hard == resource.RLIM_INFINITY else min(needed, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (granted, hard))
    return max((granted - _SPARE_FILES) // _FILES_PER_NODE, 1)
