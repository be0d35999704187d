"""What the cluster tests share."""

import json
import os
import shutil

import pytest

from tests.support.cli import ROOT

SAMPLES = ROOT / "tests" / "cluster" / "samples"
HOSTILE = '</template><img src=x onerror="document.title=1">&\x1b[2J\n|\\ $(id) \ud800\uffff'


def unavailable(reason):
    """CI installs every tool, so there a skip would hide a broken set-up."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(f"{reason}; see .ci/install-test-tools")


def require(*programs):
    if missing := [program for program in programs if not shutil.which(program)]:
        unavailable(f"{', '.join(missing)} is not installed")


def prefix_of(host):
    try:
        return host.prefix()
    except pytest.skip.Exception as reason:
        unavailable(str(reason))


def recorded():
    """A snapshot of tensorflow[and-cuda] on a simulated host with two A100s."""
    return json.loads((SAMPLES / "healthy.json").read_text())


def with_driver(snapshot, version):
    return json.loads(json.dumps(snapshot).replace(snapshot["nvml"]["driver_version"], version))


def with_ecc_errors(snapshot, count=3, gpu=0):
    snapshot["nvml"]["devices"][gpu]["uncorrected_errors"] = count
    return snapshot


def with_hostile_text(snapshot):
    """In a finding, a fact, the plan and the host's name."""
    for section in ("driver", "nvml"):
        snapshot[section]["devices"][0]["name"] = HOSTILE
    snapshot["host"]["name"] = HOSTILE
    return with_ecc_errors(snapshot)


def write_snapshots(folder, **snapshots):
    folder.mkdir(exist_ok=True)
    for name, snapshot in snapshots.items():
        (folder / f"{name}.json").write_text(json.dumps(snapshot))
    return folder


def groups_of(audit):
    return {group["nodes"]: group for group in audit["groups"]}


def statuses(audit):
    return {name: node["status"] for name, node in audit["nodes"].items()}
