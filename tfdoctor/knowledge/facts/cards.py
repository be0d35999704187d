"""Holds the cards on the PCI bus against those that the driver lists."""

from collections.abc import Iterable

from msgspec.structs import replace

from tfdoctor.core.snapshot import Snapshot
from tfdoctor.core.snapshot.machine import Card, Gpu, Kernel
from tfdoctor.knowledge.facts import view
from tfdoctor.knowledge.facts.gpus import bus_address, compute_cards, visible_gpus
from tfdoctor.knowledge.facts.machine import in_job, whole_number

NVML_DENIED = (4, 17)  # for lack of permission, which is no fault of a card


def label(gpu: Gpu) -> str:
    """With the address, which stays the same when another card drops out, as the index does not."""
    address = bus_address(gpu)
    if gpu.index is None:
        return f"The GPU at {address}" if address else "A GPU"
    details = ", ".join(filter(None, (address, gpu.name)))
    return f"GPU {gpu.index} ({details})" if details else f"GPU {gpu.index}"


def identity(gpu: Gpu) -> str:
    """A line of evidence with all that finds the card in the machine, and that its vendor asks."""
    serial = gpu.serial and f"serial number {gpu.serial}"
    parts = filter(None, (bus_address(gpu), gpu.uuid, serial))
    return f"card: {', '.join(parts) or 'NVML cannot say which one it is'}"


@view
def nvml_cards(snapshot: Snapshot) -> tuple[Gpu, ...]:
    """A card without a handle cannot tell its address. NVML counts in the order of the bus."""
    devices = (snapshot.nvml and snapshot.nvml.devices) or ()
    spare = [card.address for card in _not_among(snapshot, devices) if card.driver == "nvidia"]
    if len(spare) != sum(not gpu.pci for gpu in devices):
        return devices
    return tuple(gpu if gpu.pci else replace(gpu, pci=spare.pop(0)) for gpu in devices)


@view
def unlisted_cards(snapshot: Snapshot) -> tuple[Card, ...] | None:
    """The cards on the bus that the running driver lacks. None is unknown."""
    kernel, nvml = snapshot.kernel, snapshot.nvml
    if kernel is None or kernel.cards is None or is_confined(snapshot):
        return None
    if not nvml_cards(snapshot) and cuda_shows_all(snapshot):
        listed = visible_gpus(snapshot)
        # Only NVML tells which cards are excluded, so each of these may be one.
        if 0 < len(_not_among(snapshot, listed)) <= kernel.excluded:
            return None
    elif nvml and nvml.devices is not None and (nvml.devices or not visible_gpus(snapshot)):
        listed = nvml_cards(snapshot)
    else:
        return None
    return _not_among(snapshot, listed) if all(gpu.pci for gpu in listed) else None


def cuda_shows_all(snapshot: Snapshot) -> bool:
    """Whether CUDA should list every card. Beside a MIG instance, it lists no other."""
    gpus = visible_gpus(snapshot)
    uses_mig = any(gpu.mig or "MIG" in (gpu.name or "") for gpu in (*gpus, *nvml_cards(snapshot)))
    return bool(gpus) and not uses_mig and snapshot.variable("CUDA_VISIBLE_DEVICES") is None


def opened_by_nvml(snapshot: Snapshot) -> frozenset[str]:
    """The addresses of the cards that have a working handle."""
    return _addresses(gpu for gpu in nvml_cards(snapshot) if not gpu.fault)


def listed_by_cuda(snapshot: Snapshot) -> frozenset[str]:
    return _addresses(visible_gpus(snapshot))


def is_confined(snapshot: Snapshot) -> bool:
    """A job or a container sees the whole bus, but may open only its own cards."""
    kernel = snapshot.kernel or Kernel()
    bound = sum(card.driver == "nvidia" for card in kernel.cards or ())
    openable = sum(may and node[-1:].isdigit() for node, may in kernel.device_nodes.items())
    granted = whole_number(snapshot.variable("SLURM_GPUS_ON_NODE")) or 0
    return openable < bound or (in_job(snapshot) and granted < len(compute_cards(kernel)))


def empty_mig_cards(snapshot: Snapshot) -> list[Gpu]:
    return [gpu for gpu in nvml_cards(snapshot) if gpu.mig and gpu.mig_instances == 0]


def _addresses(gpus: Iterable[Gpu]) -> frozenset[str]:
    return frozenset(filter(None, map(bus_address, gpus)))


def _not_among(snapshot: Snapshot, gpus: tuple[Gpu, ...]) -> tuple[Card, ...]:
    excluded = [Gpu(pci=address) for address in (snapshot.nvml.excluded if snapshot.nvml else ())]
    taken = {bus_address(gpu) for gpu in (*gpus, *excluded)}
    cards = [
        card for card in compute_cards(snapshot.kernel or Kernel()) if card.address not in taken
    ]
    # Where its class was not recorded, a card that the driver does not hold may be for a screen.
    return tuple(card for card in cards if card.driver == "nvidia" or card.is_vga is not None)
