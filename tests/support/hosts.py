"""Simulated GPU hosts: a driver, device nodes, /proc and /sys that one command alone sees.

The driver answers the calls that listing GPUs takes, and runs no kernels.
"""

import hashlib
import os
import shlex
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass, fields, replace
from functools import cache
from pathlib import Path

import pytest

from tests.support.environments import CACHE

SOURCES = Path(__file__).parent / "driver"
MIB = 1 << 20
COMPAT = "usr/local/compat"
UPTIME = 30 * 86400  # of a host that has a kernel log
WSL_KERNEL = "5.15.167.4-microsoft-standard-WSL2"


@dataclass(frozen=True)
class Gpu:
    name: str
    capability: tuple[int, int]
    memory_mib: int
    used_mib: int = 0
    ecc_errors: int = 0
    multiprocessors: int = 64
    handle_error: int = 0  # CUDA leaves such a card out
    remapped_rows: int = 0
    remap_pending: bool = False
    remap_failed: bool = False
    retirement_pending: bool = False
    recovery_action: int = 0
    compute_mode: int = 0
    mig_instances: int = -1  # MIG is off; with 0, CUDA leaves the card out
    pcie_lanes: int = 16
    slowdown: int = 0
    slowdown_samples: int = 1000  # how many samples show it


@dataclass(frozen=True)
class Card:
    """A card as the PCI bus shows it."""

    driver: str | None = "nvidia"
    device: int = 0x20B0
    is_vga: bool = False
    is_slice: bool = False  # a virtual function of SR-IOV


A100 = Gpu("NVIDIA A100-SXM4-40GB", (8, 0), 40960)
V100 = Gpu("Tesla V100-SXM2-16GB", (7, 0), 16384)
RTX_2070 = Gpu("NVIDIA GeForce RTX 2070", (7, 5), 8192)


@dataclass(frozen=True)
class Host:
    gpus: tuple[Gpu, ...] = ()
    driver: str | None = "580.65.06"  # None: cards on the PCI bus, and no driver
    cuda: int = 13000
    kernel_module: str | None = None  # where it differs from the driver's libraries
    cuda_init_error: int = 0
    nvml_init_error: int = 0
    has_nvml: bool = True
    hangs: bool = False
    crashes: bool = False
    wsl: bool = False
    pinned_limit_mib: int = 0
    shm: str = "1g"
    wake_seconds: int = 0
    device_nodes: int | None = None  # of so many cards, as in a container
    other_cards: tuple[Card, ...] = ()  # on the bus after `gpus`, and not in CUDA or NVML
    excluded: int = 0  # so many of those the driver leaves alone on purpose
    kernel_log: tuple[tuple[float, str], ...] = ()  # each line, after its age in seconds
    compat: str | None = None  # the release of a forward-compatible libcuda, which loads first

    def prefix(self):
        """The start of a command line that runs the rest of it on this host."""
        unshare = _unshare()
        if unshare is None:
            pytest.skip("a simulated host needs Linux, cc, and root or user namespaces")
        recipe = repr(self) + "".join(
            p.read_text() for p in (Path(__file__), *sorted(SOURCES.iterdir()))
        )
        folder = CACHE / "hosts" / hashlib.sha256(recipe.encode()).hexdigest()[:12]
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            draft = Path(tempfile.mkdtemp(dir=folder.parent))
            self._write_files(draft)
            try:
                draft.rename(folder)
            except OSError:  # another test built it meanwhile
                shutil.rmtree(draft)
        if self.kernel_log:
            unshare = [*unshare, "--time", f"--monotonic={UPTIME - int(time.monotonic())}", "-f"]
        return [*unshare, "sh", "-ec", self._mounts(folder), "host"]

    def compile(self, source, library, soname):
        """Build cuda.c or nvml.c for this host as `library`, with `soname` linked to it."""
        header = library.parent / "machine.h"
        write(header, self._header())
        flags = ["-shared", "-fPIC", f"-Wl,-soname,{soname}", "-I", str(library.parent)]
        subprocess.run(["cc", *flags, "-o", library, SOURCES / source], check=True)
        header.unlink()
        if library.name != soname:
            (library.parent / soname).symlink_to(library.name)

    def _header(self):
        states = [field.name for field in fields(Gpu)[4:]]
        rows = "".join(
            f'{{"{gpu.name}", "GPU-{index + 1:08x}-0000-4000-8000-000000000000", '
            f"{gpu.capability[0]}, {gpu.capability[1]}, "
            f"{gpu.memory_mib * MIB}ull, {gpu.used_mib * MIB}ull, "
            f"{', '.join(str(int(getattr(gpu, name))) for name in states)}}},"
            for index, gpu in enumerate(self.gpus)
        )
        settings = {
            "GPU_COUNT": len(self.gpus),
            "DRIVER_VERSION": f'"{self.driver}"',
            "CUDA_VERSION": self.cuda,
            "CUDA_INIT_ERROR": self.cuda_init_error,
            "NVML_INIT_ERROR": self.nvml_init_error,
            "CUDA_HANGS": int(self.hangs),
            "NVML_HANGS": int(self.hangs),
            "CUDA_CRASHES": int(self.crashes),
            "WAKE_SECONDS": self.wake_seconds,
            "EXCLUDED_COUNT": self.excluded,
            "PINNED_LIMIT": f"{self.pinned_limit_mib * MIB}ull",
        }
        return "".join(f"#define {name} {value}\n" for name, value in settings.items()) + (
            "struct gpu { const char *name, *uuid; int major, minor;"
            f" unsigned long long total, used; int {', '.join(states)}; }};\n"
            f"static const struct gpu GPUS[] = {{{rows} {{0}}}};\n"
        )

    def _write_files(self, root):
        for folder in ("usr", "proc", "pci", "dev"):
            (root / folder).mkdir()
        working = [Card(self.driver and "nvidia") for _ in self.gpus]
        for bus, card in enumerate([*working, *self.other_cards], 1):
            self._write_card(root / "pci" / f"0000:{bus:02x}:00.0", card)
        if self.kernel_log:
            write(root / "kmsg", self._kernel_log())
        if self.wsl:
            write(root / "osrelease", WSL_KERNEL + "\n")
        if not (self.driver and self.gpus):
            return
        libraries = root / ("usr/lib/wsl/lib" if self.wsl else "usr/lib")
        suffix = "1" if self.wsl else self.driver
        self.compile("cuda.c", libraries / f"libcuda.so.{suffix}", "libcuda.so.1")
        if self.has_nvml:
            self.compile("nvml.c", libraries / f"libnvidia-ml.so.{suffix}", "libnvidia-ml.so.1")
        if self.compat:
            library = root / COMPAT / f"libcuda.so.{self.compat}"
            replace(self, cuda=13000).compile("cuda.c", library, "libcuda.so.1")
        if not self.wsl:
            module = self.kernel_module or self.driver
            banner = f"NVRM version: NVIDIA UNIX x86_64 Kernel Module  {module}"
            write(root / "proc/nvidia/version", f"{banner}  Tue Jul  1 12:00:00 UTC 2025\n")
            uuids = ",".join(f"GPU-{number:08x}-ffff" for number in range(self.excluded))
            write(root / "proc/nvidia/params", f'GpuBlacklist: ""\nExcludedGpus: "{uuids}"\n')

    def _write_card(self, folder, card):
        write(folder / "vendor", "0x1414\n" if self.wsl else "0x10de\n")
        write(folder / "class", "0x030000\n" if card.is_vga else "0x030200\n")
        write(folder / "device", f"{card.device:#06x}\n")
        write(folder / "numa_node", "0\n")
        if card.driver:
            (folder / "driver").symlink_to(f"../../drivers/{card.driver}")
        if card.is_slice:
            (folder / "physfn").symlink_to("../0000:01:00.0")

    def _kernel_log(self):
        """The kernel gives one record for each read, so each is as long as a read."""
        records = []
        for number, (age, text) in enumerate(self.kernel_log):
            escaped = text.replace("\n", r"\x0a")
            records.append(f"4,{number},{int((UPTIME - age) * 1e6)},-;{escaped}\n".ljust(8192))
        return "".join(records)

    def _device_nodes(self):
        if not (self.driver and self.gpus):
            return []
        if self.wsl:
            return ["dxg"]
        held = [card for card in self.other_cards if card.driver == "nvidia" and not card.is_slice]
        numbers = range(self.device_nodes or len(self.gpus) + len(held))
        return ["nvidiactl", "nvidia-uvm", *(f"nvidia{i}" for i in numbers)]

    def _mounts(self, root):
        wsl_libraries = "/usr/lib/wsl/lib" if self.wsl and self.driver else ""
        first = f"/{COMPAT}" if self.compat else wsl_libraries
        return f"""
            cd {shlex.quote(str(root))}
            mount -t overlay overlay -o "lowerdir=$PWD/usr:/usr" /usr
            for toolkit in /usr/local/cuda* /opt/cuda; do
                if [ -d "$toolkit" ]; then mount -t tmpfs tmpfs "$toolkit"; fi
            done
            [ -f ld.so.cache ] || /sbin/ldconfig -X -i -C ld.so.cache {first} 2>/dev/null
            mount --bind ld.so.cache /etc/ld.so.cache
            mount --bind proc /proc/driver
            mount --bind pci /sys/bus/pci/devices
            if [ -f osrelease ]; then mount --bind osrelease /proc/sys/kernel/osrelease; fi
            mount -t tmpfs tmpfs dev
            for n in null zero random urandom tty; do : >dev/$n; mount --bind /dev/$n dev/$n; done
            mkdir dev/pts dev/shm; mount --rbind /dev/pts dev/pts
            mount -t tmpfs -o size={self.shm} tmpfs dev/shm
            for n in {" ".join(self._device_nodes())}; do
                : >dev/$n; mount --bind /dev/null dev/$n
            done
            if [ -f kmsg ]; then cp kmsg dev/kmsg; fi
            cp -P /dev/fd /dev/stdin /dev/stdout /dev/stderr dev/
            ln -s pts/ptmx dev/ptmx
            mount --rbind dev /dev
            cd "$OLDPWD"
            exec "$@"
        """


LAPTOP = Host()
SERVER = Host((A100, A100))


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@cache
def _unshare():
    if not (shutil.which("unshare") and shutil.which("cc")):
        return None
    command = [shutil.which("unshare"), "-m" if os.geteuid() == 0 else "-Urm"]
    return command if subprocess.run([*command, "true"]).returncode == 0 else None
