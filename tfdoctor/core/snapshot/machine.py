"""The snapshot's sections about the machine. Sizes are in bytes."""

from msgspec import Struct

from tfdoctor.core.snapshot.native import Library, Run


class Host(Struct, frozen=True):
    name: str | None = None
    system: str | None = None  # linux, darwin or win32
    machine: str | None = None
    kernel: str | None = None
    title: str | None = None  # such as "Windows 11"; Linux has it in os_release
    translated: bool = False  # an x86 Python under Rosetta
    os_release: tuple[str, ...] = ()
    glibc: str | None = None
    cpu: str | None = None
    cpu_flags: tuple[str, ...] | None = None  # only those that TensorFlow cares about
    memory: int | None = None
    memory_available: int | None = None
    swap: int | None = None
    shared_memory: int | None = None
    container: str | None = None
    long_paths: bool | None = None  # whether Windows allows more than 260 characters
    wsl_files: tuple[str, ...] = ()


class Ulimit(Struct, frozen=True):
    soft: int
    hard: int | None = None  # None is unlimited


class Limits(Struct, frozen=True):
    cpus: int | None = None
    affinity: int | None = None
    cpu_quota: float | None = None  # from the cgroup, as are memory and tasks
    memory: int | None = None
    memory_high: int | None = None  # above it the group is slowed down, and not killed
    tasks: int | None = None
    user_processes: int | None = None
    stack: int | None = None  # `ulimit -s`, which each new thread reserves
    # Those that are set, of address_space, data, open_files and cpu_seconds.
    ulimits: dict[str, Ulimit] = {}
    locked_memory: Ulimit | None = None  # `ulimit -l`, where it binds
    infiniband: tuple[str, ...] | None = None  # the devices that this process is offered


class Card(Struct, frozen=True):
    address: str
    driver: str | None = None
    device: str | None = None  # its PCI id, such as 0x20b0
    is_vga: bool | None = None  # it can drive a screen; the others are "3D controllers"
    is_boot_display: bool | None = None


class CardEvent(Struct, frozen=True):
    """The last line of one kind about one card in the kernel log."""

    address: str
    kind: str  # xid, off-the-bus, init-failed or mended
    said: str = ""
    age: float | None = None  # in seconds
    xid: int | None = None
    is_fatal: bool = False  # the line has that word
    recovery_action: int | None = None  # the one that it announces
    uuid: str | None = None
    serial: str | None = None


class Kernel(Struct, frozen=True):
    module_version: str | None = None
    device_nodes: dict[str, bool] = {}  # whether this user may open each
    cards: tuple[Card, ...] | None = None
    excluded: int = 0  # cards that the driver was told to leave alone
    messages: tuple[str, ...] | None = None  # the driver's last lines
    events: tuple[CardEvent, ...] | None = None  # the oldest first


class GpuProcess(Struct, frozen=True):
    pid: int
    name: str | None = None
    memory: int | None = None


class Gpu(Struct, frozen=True):
    """CUDA and NVML each fill the fields that they know."""

    name: str | None = None
    pci: str | None = None
    capability: str | None = None
    multiprocessors: int | None = None
    memory: int | None = None
    index: int | None = None
    uuid: str | None = None
    serial: str | None = None
    memory_free: int | None = None
    compute_mode: int | None = None
    mig: bool | None = None
    mig_instances: int | None = None
    temperature: int | None = None
    uncorrected_errors: int | None = None
    remap_pending: bool | None = None
    remap_failed: bool | None = None
    retirement_pending: bool | None = None
    recovery_action: int | None = None  # what the driver asks for; 0 is nothing
    pcie_lanes: int | None = None
    pcie_most_lanes: int | None = None  # that the card and its slot allow
    slowdown: int | None = None  # NVML's mask of reasons
    processes: tuple[GpuProcess, ...] | None = None
    fault: int | None = None  # NVML's error for its handle, or for a card that was lost meanwhile


class Driver(Struct, frozen=True):
    run: Run = Run()
    library: Library | None = None
    version: str | None = None  # the newest CUDA that it supports
    init: int | None = None
    init_name: str | None = None
    devices: tuple[Gpu, ...] | None = None


class Nvml(Struct, frozen=True):
    run: Run = Run()
    library: Library | None = None
    init: int | None = None
    driver_version: str | None = None
    devices: tuple[Gpu, ...] | None = None
    excluded: tuple[str, ...] = ()  # the addresses of cards that the driver was told to leave alone


class Pinned(Struct, frozen=True):
    run: Run = Run()
    library: Library | None = None
    granted: int | None = None
    ceiling: int | None = None  # where the probe would have stopped by itself
    refused: bool | None = None
