"""Children that start as a fresh interpreter, which gets the bundle on its standard input."""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from typing import IO, Any, List, Optional, Tuple

from ..packing import own_sources, script_for
from .common import Facts
from .process import Channel, Job, Process, forbid_core_dumps, how_it_ended, work

# Whatever comes before this on standard output is a sitecustomize's, and no message.
_MESSAGES_BEGIN = b"\ntfdoctor-messages\n"
_LAST_WORDS_SECONDS = 0.5
_ACCESS_VIOLATION = 0xC0000005
_WINDOWS_CRASHES = {
    _ACCESS_VIOLATION: "an access violation",
    0xC000001D: "an illegal instruction",
    0xC00000FD: "a stack overflow",
    0xC0000409: "an abort",
}


class Spawned(Process):
    def __init__(self, job: Job) -> None:
        request = {"job": pickle.dumps(job), "parent": os.getpid()}
        script = script_for(own_sources(), "shared.spawning", request).encode()
        # A group of its own, so that Ctrl-C reaches only the probe.
        process: Any = subprocess.Popen(
            [sys.executable, "-"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._process = process
        threading.Thread(target=_send, args=(self._process.stdin, script), daemon=True).start()
        self._messages, self._output = _Reader(self._process.stdout), _Reader(self._process.stderr)
        self._preamble = b""
        self.has_begun = False

    @staticmethod
    def pause(processes: List["Spawned"]) -> None:
        time.sleep(0.01)

    def ending(self) -> Optional[str]:
        code = self._process.poll()
        if code is None:
            return None
        return _WINDOWS_CRASHES.get(code) or how_it_ended(code)

    def read(self) -> Tuple[bytes, bytes]:
        ended = self._process.poll() is not None
        if ended:
            self._messages.join(_LAST_WORDS_SECONDS)
        messages = self._messages.take()
        if ended or b'"finished": true' in messages:
            self._output.join(_LAST_WORDS_SECONDS)
        if not self.has_begun:
            before, begun, messages = (self._preamble + messages).partition(_MESSAGES_BEGIN)
            self._preamble, self.has_begun = before[-len(_MESSAGES_BEGIN) :], bool(begun)
        return messages, self._output.take()

    def kill(self) -> None:
        try:
            if sys.platform == "win32":
                self._process.kill()
            else:
                os.killpg(self._process.pid, signal.SIGKILL)
        except OSError:
            pass


class _Reader(threading.Thread):
    """Windows cannot wait on several pipes at once, so each has a thread."""

    def __init__(self, pipe: IO[bytes]) -> None:
        super().__init__(daemon=True)
        self._pipe = pipe
        self._chunks: List[bytes] = []
        self.start()

    def run(self) -> None:
        for chunk in iter(lambda: os.read(self._pipe.fileno(), 1 << 16), b""):
            self._chunks.append(chunk)

    def take(self) -> bytes:
        return b"".join(self._chunks.pop(0) for _ in range(len(self._chunks)))


def _send(pipe: IO[bytes], script: bytes) -> None:
    try:
        with pipe:
            pipe.write(script)
    except OSError:  # it died first, which is noticed anyway
        pass


def main(request: Facts) -> None:
    """The child's side."""
    sys.stdout.flush()
    messages = os.dup(1)
    os.dup2(2, 1)
    with open(messages, "wb", closefd=False) as file:
        file.write(_MESSAGES_BEGIN)
    work(lambda channel: _run(request["job"], channel), messages, lambda: _isolate(request))


def _run(job: bytes, channel: Channel) -> None:
    try:
        pickle.loads(job)(channel)
    except OSError as error:
        # On Windows, ctypes turns a crash of native code into an exception.
        if str(error).startswith("exception: access violation"):
            os._exit(_ACCESS_VIOLATION - (1 << 32))
        raise


def _isolate(request: Facts) -> None:
    if sys.platform == "win32":
        from .windows import forbid_error_dialogs

        forbid_error_dialogs()
    else:
        forbid_core_dumps()
    threading.Thread(target=_end_after, args=(request["parent"],), daemon=True).start()


def _end_after(parent: int) -> None:
    if sys.platform == "win32":
        from .windows import wait_for_process

        if wait_for_process(parent):
            os.kill(os.getpid(), signal.SIGTERM)  # unlike an exit, it waits for no DLL
    else:
        while os.getppid() == parent:
            time.sleep(0.2)
        os.killpg(0, signal.SIGKILL)
