"""The latest reading of GPU memory, which never waits for the driver."""

import json
import os
import subprocess
import threading
from contextlib import suppress
from dataclasses import dataclass

from tfdoctor.decode import decode
from tfdoctor.isolation import helper_command

_DRIVER_SIGNS = ("/proc/driver/nvidia/version", "/dev/nvidiactl", "/dev/dxg")


@dataclass(frozen=True)
class GpuMemory:
    total: int
    used: int
    by_process: dict[str, int]


class GpuMonitor:
    def __init__(self) -> None:
        self.gpus: tuple[GpuMemory, ...] = ()
        self.whole_cards = True  # in a container or WSL2, NVML does not know our process ids
        self._reader: subprocess.Popen[bytes] | None = None
        if any(map(os.path.exists, _DRIVER_SIGNS)):
            self._reader = subprocess.Popen(
                helper_command("tfdoctor.watch.gpu_reader"),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                cwd="/",
                start_new_session=True,
            )
            threading.Thread(target=self._listen, daemon=True).start()

    @property
    def is_silent(self) -> bool:
        """There is a driver, but NVML has given no reading."""
        return self._reader is not None and not self.gpus

    def used_by(self, pids: frozenset[int]) -> int | None:
        own = sum(gpu.by_process.get(str(pid), 0) for gpu in self.gpus for pid in pids)
        self.whole_cards = self.whole_cards and not own
        if not self.gpus:
            return None
        return sum(gpu.used for gpu in self.gpus) if self.whole_cards else own

    def close(self) -> None:
        if self._reader:
            self._reader.kill()
            with suppress(subprocess.TimeoutExpired):
                self._reader.wait(0.5)

    def _listen(self) -> None:
        assert self._reader and self._reader.stdout
        for line in self._reader.stdout:
            with suppress(ValueError):
                self.gpus = decode(tuple[GpuMemory, ...], json.loads(line))
