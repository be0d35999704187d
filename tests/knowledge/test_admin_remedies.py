"""The commands that an admin is given fit the system and the cards."""

from fnmatch import fnmatch

import pytest

from tests.checks.cases import NO_DRIVER_LIBRARIES, ROOMY_WSL2
from tests.support.snapshots import HEALTHY, loaded

K80, V100, T4, GH200, RTX_5090, GT_710 = "0x102d", "0x1db4", "0x1eb8", "0x2342", "0x2b85", "0x128b"
ROCKY_9 = ['ID="rocky"', 'ID_LIKE="rhel centos fedora"', 'VERSION_ID="9.6"']
RHEL_10 = ['ID="rhel"', 'VERSION_ID="10.0"']
FEDORA, DEBIAN = ["ID=fedora", "VERSION_ID=44"], ["ID=debian"]
UBUNTU = ["ID=ubuntu", "ID_LIKE=debian"]
OPEN_STREAM = "dnf module enable nvidia-driver:open-dkms; sudo dnf install nvidia-open"


def commands_for(recorded):
    (found,) = [finding for finding in recorded.report().findings if finding.severity != "info"]
    return "; ".join(" ".join(words) for words in found.remedies[-1].commands)


def without_driver(system, *devices):
    cards = [{"address": "0000:01:00.0", "device": device} for device in devices]
    return NO_DRIVER_LIBRARIES.set(kernel={"cards": cards}, host__os_release=system)


@pytest.mark.parametrize(
    ("system", "devices", "command"),
    [
        (ROCKY_9, [RTX_5090], OPEN_STREAM),
        (ROCKY_9, [T4, GT_710], OPEN_STREAM),
        (ROCKY_9, [None], OPEN_STREAM),
        (ROCKY_9, [V100], "dnf module install nvidia-driver:580-dkms"),
        (ROCKY_9, [K80], "dnf module install nvidia-driver:470-dkms"),
        (RHEL_10, [RTX_5090], "dnf install nvidia-open"),
        (FEDORA, [T4], "dnf install nvidia-open"),
        (RHEL_10, [V100], "dnf versionlock add *nvidia*580*; sudo dnf install cuda-drivers"),
        (UBUNTU, [K80], "ubuntu-drivers install nvidia:470"),
        (UBUNTU, [RTX_5090], "ubuntu-drivers install"),
    ],
)
def test_the_driver_to_install_serves_the_cards(system, devices, command):
    assert commands_for(without_driver(system, *devices)) == f"sudo {command}; sudo reboot"


@pytest.mark.parametrize(
    ("device", "cpu", "package"),
    [
        (RTX_5090, "x86_64", "nvidia-open"),
        (GH200, "aarch64", "nvidia-open"),
        (T4, "x86_64", "nvidia-driver"),
    ],
)
def test_debians_own_driver_is_advised_only_where_it_can_work(device, cpu, package):
    assert f" {package};" in commands_for(without_driver(DEBIAN, device).set(host__machine=cpu))


def test_an_upgrade_goes_to_the_open_modules_too():
    outdated = HEALTHY.set(driver__version="11.4", host__os_release=ROCKY_9)
    assert OPEN_STREAM in commands_for(outdated)


@pytest.mark.parametrize(
    ("system", "with_libcuda"),
    [
        (UBUNTU, "libnvidia-compute-535"),
        (DEBIAN, "libcuda1"),
        (ROCKY_9, "nvidia-driver-cuda-libs"),
    ],
)
def test_the_cleanup_of_wsl_spares_the_container_toolkit(system, with_libcuda):
    library = loaded("/usr/lib/libcuda.so.535.183.01")
    hidden = ROOMY_WSL2.cuinit(100).set(driver__library=library, host__os_release=system)
    patterns = commands_for(hidden).partition(";")[0].split()
    toolkit = ["libnvidia-container1", "libnvidia-container-tools", "nvidia-container-toolkit"]
    installed = [with_libcuda, *toolkit]
    removed = [name for name in installed if any(fnmatch(name, each) for each in patterns)]
    assert removed == [with_libcuda]
