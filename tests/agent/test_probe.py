"""The whole probe in real interpreters, some of them in a bad state."""

import json
import os
from dataclasses import replace

import pytest

from tests.support.cli import assert_refused, faults, report_of, tfdoctor
from tests.support.environments import (
    NEWEST,
    OWN_PYTHON,
    find_python,
    site_packages,
    tried_versions,
)
from tests.support.hosts import A100, SERVER, Host, write


def snapshot_of(*arguments, **options):
    done = tfdoctor("snapshot", "--quick", *arguments, **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.parametrize("version", ["3.6", "3.7", "3.13", "3.15"])
def test_every_part_runs_on_old_and_new_pythons(patient, version):
    found = snapshot_of(
        "--python",
        find_python(version),
        prefix=SERVER.prefix(),
        env=os.environ | {"PYTHONPATH": str(patient.site), "XLA_FLAGS": "--xla_dump_to=x"},
    )
    assert found["python"]["version"].startswith(f"{version}.")
    assert found["failures"] == {}
    for section in ("driver", "nvml", "libraries", "xla", "xla_flags", "linkage", "trials"):
        assert found[section]["run"]["state"] == "ok", found[section]["run"]
    assert [gpu["name"] for gpu in found["nvml"]["devices"]] == [A100.name] * 2
    cudnn = tried_versions(NEWEST, OWN_PYTHON)["nvidia-cudnn-cu12"]
    assert found["libraries"]["opened"]["cudnn"]["version"] == ".".join(cudnn.split(".")[:3])


def test_python_2_is_refused_in_one_line():
    assert_refused(tfdoctor("check", "--python", find_python("2.7")), "Python 3.6 or later")


def test_chatter_and_stray_modules_change_nothing(empty, tmp_path):
    write(site_packages(empty) / "sitecustomize.py", "print('{\"schema\": 9} welcome', end='')")
    for name in ("json", "re", "typing", "ctypes"):
        write(tmp_path / f"{name}.py", "raise SystemExit('stray')")
    report = report_of("check", "--env", empty, cwd=tmp_path)
    assert faults(report) == ["tensorflow-not-installed"]
    assert "crashed" not in [check["status"] for check in report["checks"]]


def test_no_home_and_no_path(empty):
    assert faults(report_of("check", "--env", empty, env={})) == ["tensorflow-not-installed"]


def test_a_corrupt_conda_record_costs_only_itself(empty):
    write(empty / "conda-meta/numpy-1.26.4-py311_0.json", "{")
    write(empty / "conda-meta/h5py-3.9.0-py311_0.json", '{"channel": "conda-forge"}')
    sound, corrupt = snapshot_of("--env", empty)["conda"]["packages"]
    assert (sound["channel"], corrupt["version"]) == ("conda-forge", "1.26.4")


def test_only_allowed_variables_are_kept_and_no_credentials(empty):
    url = "https://me:hunter2@host.example/simple"
    metadata = f"Name: private\nVersion: 1\nRequires-Dist: other @ {url}\n"
    write(site_packages(empty) / "private-1.dist-info/METADATA", metadata)
    secrets = {"PIP_INDEX_URL": url, "TF_TOKEN_host": "hunter2", "CUDA_VISIBLE_DEVICES": "1"}
    found = snapshot_of("--env", empty, env=os.environ | secrets)
    assert found["variables"]["CUDA_VISIBLE_DEVICES"] == "1"
    assert "hunter2" not in json.dumps(found)


def test_a_quick_check_writes_nothing(patient, tmp_path):
    for cache in [*patient.site.glob("numpy/**/*.pyc"), *patient.site.glob("google/**/*.pyc")]:
        cache.unlink()
    patient.variables |= {"HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
    before = set(patient.prefix.rglob("*"))
    assert patient.check("--quick")["verdict"]["gpus"] == 2
    assert set(patient.prefix.rglob("*")) == before
    assert list(tmp_path.iterdir()) == []


def test_a_check_needs_no_network(patient):
    done = patient.shell('unshare -n "$TFDOCTOR" fix --quick --python "$PYTHON"')
    assert (done.returncode, done.stdout) == (0, "There is nothing to fix.\n")


def test_the_affinity_mask_is_seen(empty):
    first = str(min(os.sched_getaffinity(0)))
    assert snapshot_of("--env", empty, prefix=["taskset", "-c", first])["limits"]["affinity"] == 1


def test_pinned_memory_is_measured_on_wsl2_alone_and_within_bounds(empty):
    wsl = Host((A100,), "551.86", 12040, wsl=True, pinned_limit_mib=400)
    assert snapshot_of("--env", empty, prefix=wsl.prefix())["pinned"]["granted"] == 400 << 20
    roomy = snapshot_of("--env", empty, prefix=replace(wsl, pinned_limit_mib=0).prefix())
    most = min(4 << 30, roomy["host"]["memory"] // 2)
    assert (roomy["pinned"]["refused"], roomy["pinned"]["granted"] <= most) == (False, True)
    assert "pinned" not in snapshot_of("--env", empty, prefix=SERVER.prefix())
