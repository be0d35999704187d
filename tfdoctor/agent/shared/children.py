"""Runs native code in disposable children, side by side, each under a deadline.

A child announces each step before it takes it and sends facts as it learns them, so a crash or a
hang names the culprit and loses nothing that came before.
"""

import json
import sys
import time
from typing import Any, Callable, Dict, List, Optional

from . import ulimits
from .common import Facts
from .forking import Forked
from .process import Job, Process

_KEPT_OUTPUT = 24000
_START_SECONDS = 20
_SPARE_DESCRIPTORS = 8  # for the standard streams, the files being read, and starting a child


class Child:
    """`facts` is the section that the job fills; its "run" says how the child ended."""

    def __init__(self, process: Process, facts: Facts, seconds: float) -> None:
        self.process = process
        self.facts = facts
        self.then: Optional[Callable[[], None]] = None
        self.on_step: Optional[Callable[[str], None]] = None
        self._seconds = seconds
        self._run: Facts = {}
        self._held: Dict[str, int] = {}
        self._finished = False
        self._unread = self._output = b""
        self._begin_by = time.monotonic() + seconds + _START_SECONDS
        self._restart_deadline(None)

    def poll(self) -> bool:
        """Take in what has arrived, and say whether the child has ended."""
        ending = self.process.ending()
        if not self.process.has_begun:
            self._restart_deadline(None)
        self._drain()
        if self._finished:
            self.end("failed" if "error" in self._run else "ok")
        elif not self.process.has_begun:
            # A slow or broken Python says nothing about the job, so its facts stay unknown.
            if not ending and time.monotonic() < self._begin_by:
                return False
            self.end("interrupted")
        elif ending:
            self._run["ended_by"] = ending
            self.end("crashed")
        elif time.monotonic() > self.deadline:
            self._run["waited"] = self._allowed
            self.end("timeout")
        else:
            return False
        return True

    def end(self, state: str) -> None:
        self.process.kill()
        self._run["state"] = state
        if state != "ok" or self.facts.pop("keep_output", False):
            self._run["output"] = self._output.decode("utf-8", "replace")
            self._note_refusal()
        self.facts.pop("keep_output", None)
        self.facts["run"] = self._run

    def _note_refusal(self) -> None:
        run = self._run
        ending = run.get("error") or run.get("ended_by") or ""
        refusal = ulimits.refusal_in(ending + "\n" + run["output"])
        refusal = refusal or ulimits.silent_refusal(ending, self._held)
        if refusal:
            run["refusal"] = refusal
            if run["state"] in ("failed", "crashed", "timeout"):
                run["state"] = "limited"

    def _drain(self) -> None:
        messages, output = self.process.read()
        self._output += output
        if len(self._output) > _KEPT_OUTPUT:  # causes come early, and consequences last
            half = _KEPT_OUTPUT // 2
            self._output = self._output[:half] + b"\n" + self._output[1 - half :]
        *lines, self._unread = (self._unread + messages).split(b"\n")
        for line in lines:
            self._take(json.loads(line.decode()))

    def _take(self, message: Facts) -> None:
        if "step" in message:
            self._run["step"], self._held = message["step"], message["held"]
            self._restart_deadline(message["seconds"])
            if self.on_step:
                self.on_step(message["step"])
        for name, value in message.get("facts", {}).items():
            if isinstance(value, dict):
                self.facts.setdefault(name, {}).update(value)
            else:
                self.facts[name] = value
        if "error" in message:
            self._run["error"] = message["error"]
        self._finished = "finished" in message

    def _restart_deadline(self, seconds: Optional[float]) -> None:
        self._allowed = seconds or self._seconds
        self.deadline = time.monotonic() + self._allowed


class Children:
    """Only Linux forks: Windows cannot, and Apple's frameworks fail in a forked child.

    A spawned job is pickled, so it must be a function or a `partial` of one, and no lambda.
    """

    def __init__(self, seconds: float, spawn: bool = False, most_at_once: int = 1000) -> None:
        self._seconds = seconds
        self._running: List[Child] = []
        self._started: List[Process] = []
        self.is_abandoned = False
        open_files = ulimits.record().get("open_files", {}).get("soft", sys.maxsize)
        self._most_at_once = max(1, min(most_at_once, (open_files - _SPARE_DESCRIPTORS) // 2))
        self._kind: Any = Forked if sys.platform.startswith("linux") and not spawn else _spawned()

    def start(self, job: Job, facts: Facts, afresh: bool = False) -> Child:
        """From the first `afresh` on, children have none of the modules that this one imported."""
        self.wait(leave_running=self._most_at_once - 1)
        if afresh:
            self._kind = _spawned()  # its way to pause suits forks too
        child = Child(self._kind(job), facts, self._seconds)
        self._running.append(child)
        self._started.append(child.process)
        return child

    def wait(self, leave_running: int = 0) -> None:
        while len(self._running) > leave_running and not self.is_abandoned:
            self._kind.pause([child.process for child in self._running])
            for child in list(self._running):
                if child in self._running and child.poll():  # a `then` may have waited for it
                    self._running.remove(child)
                    if child.then:
                        child.then()

    def stop(self) -> None:
        self.kill()
        self.reap()

    def kill(self) -> None:
        for child in self._running:
            if "run" not in child.facts:
                child.end("interrupted")
        self._running = []

    def reap(self) -> None:
        """A child that is stuck in the kernel is not waited for."""
        give_up = time.monotonic() + 1
        for process in self._started:
            while not process.ending() and time.monotonic() < give_up:
                time.sleep(0.001)


def _spawned() -> Any:
    from .spawning import Spawned

    return Spawned
