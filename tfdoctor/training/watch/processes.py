"""The memory and threads of a process and its descendants, from Linux's /proc."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tfdoctor.agent.shared.common import read
from tfdoctor.agent.shared.memory import read_sizes

_SHARE_OF_TIME = 0.003  # for smaps_rollup, which is slow and holds up the process's allocations


class Usage(NamedTuple):
    pids: frozenset[int]
    memory: int
    threads: int
    largest_peak: int


class ProcessTree:
    def __init__(self, root: int) -> None:
        self._root = root
        self._known = {root}
        self._shared: dict[int, int] = {}  # resident bytes owed to other processes; oldest first
        self._time_budget = 0.3
        self._last_read = time.monotonic()

    def usage(self) -> Usage | None:
        statuses = {pid: read_sizes(f"/proc/{pid}/status") for pid in self._members()}
        statuses = {pid: status for pid, status in statuses.items() if "VmRSS" in status}
        self._known = set(statuses) | {self._root}
        if not statuses:
            return None
        resident = {pid: status["VmRSS"] for pid, status in statuses.items()}
        return Usage(
            frozenset(statuses),
            self._proportional_total(resident) if len(resident) > 1 else sum(resident.values()),
            sum(status.get("Threads", 1) for status in statuses.values()),
            max(status.get("VmHWM", 0) for status in statuses.values()),
        )

    def _members(self) -> set[int]:
        """An orphan stays a member, since its memory is still the program's."""
        listed = os.path.exists(f"/proc/self/task/{os.getpid()}/children")
        by_parent = {} if listed else _children_by_parent()
        members, unvisited = set(), list(self._known)
        while unvisited:
            if (pid := unvisited.pop()) not in members:
                members.add(pid)
                unvisited += _listed_children(pid) if listed else by_parent.get(pid, ())
        return members

    def _proportional_total(self, resident: dict[int, int]) -> int:
        """Forked workers share most of their pages, so resident sizes count them repeatedly."""
        now = time.monotonic()
        self._time_budget = min(self._time_budget + (now - self._last_read) * _SHARE_OF_TIME, 0.3)
        self._last_read = now
        self._shared = {pid: shared for pid, shared in self._shared.items() if pid in resident}
        unread = [pid for pid in resident if pid not in self._shared]
        # Known processes are read again only with time to spare, since new ones come first.
        for pid in [*unread, *self._shared]:
            if self._time_budget <= (0 if pid in unread else 0.2):
                break
            started = time.thread_time()
            rollup = read_sizes(f"/proc/{pid}/smaps_rollup")
            self._time_budget -= time.thread_time() - started
            self._shared.pop(pid, None)
            if "Pss" in rollup:
                self._shared[pid] = rollup["Rss"] - rollup["Pss"]
        total = sum(max(resident[pid] - shared, 0) for pid, shared in self._shared.items())
        return max(total, *resident.values())


def oom_kills() -> int | None:
    """How many processes the kernel has killed for memory, under a cgroup's limit or without."""
    # Not `read_sizes`, which would parse all the other lines at each look.
    found = re.search(r"^oom_kill (\d+)", read("/proc/vmstat") or "", re.MULTILINE)
    return int(found[1]) if found else None


def is_written_by_others(descriptor: int) -> bool:
    """Whether the file is the standard error of a Python that is not our ancestor or descendant."""
    own = os.getpid()
    above = set(_lineage(own))
    for pid in map(int, filter(str.isdecimal, os.listdir("/proc"))):
        with suppress(OSError):
            # Names are compared, since a look at a file on a dead server would never return.
            if (
                pid not in above
                and os.readlink(f"/proc/{pid}/fd/2") == os.readlink(f"/proc/self/fd/{descriptor}")
                and own not in _lineage(pid)
                and "python" in os.path.basename(os.readlink(f"/proc/{pid}/exe"))
            ):
                return True
    return False


def _lineage(pid: int) -> Iterator[int]:
    while pid:
        yield pid
        pid = read_sizes(f"/proc/{pid}/status").get("PPid", 0)


def _listed_children(pid: int) -> list[int]:
    children: list[int] = []
    try:
        for thread in os.listdir(f"/proc/{pid}/task"):
            with open(f"/proc/{pid}/task/{thread}/children", "rb", buffering=0) as file:
                children += map(int, file.read().split())
    except OSError:  # it ended meanwhile; a child that was missed is found next time
        pass
    return children


def _children_by_parent() -> dict[int, list[int]]:
    """For kernels that do not list a thread's children."""
    children = defaultdict(list)
    for path in Path("/proc").glob("[0-9]*"):
        if parent := read_sizes(f"{path}/status").get("PPid"):
            children[parent].append(int(path.name))
    return children
