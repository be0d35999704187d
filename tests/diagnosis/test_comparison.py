"""`tfdoctor diff`, and the snapshots that `snapshot --script` gives it."""

import json
import subprocess
import sys

import pytest

from tests.support.cli import assert_refused, report_of, tfdoctor
from tests.support.clusters import (
    recorded,
    with_driver,
    with_ecc_errors,
    with_hostile_text,
    write_snapshots,
)
from tests.support.environments import NEWEST


def diff(folder, a, b, *arguments):
    write_snapshots(folder, a=a, b=b)
    return tfdoctor("diff", folder / "a.json", folder / "b.json", *arguments)


def differences(done):
    return [
        (d["section"], d["name"], d["a"], d["b"]) for d in json.loads(done.stdout)["differences"]
    ]


def today():
    snapshot = with_driver(recorded(), "575.57.08")
    snapshot["variables"] |= {"CUDA_VISIBLE_DEVICES": "", "SLURM_JOB_ID": "7"}
    snapshot["driver"] |= {"init": 100, "devices": None}
    snapshot["host"]["kernel"] = "6.1.0-31-amd64"
    snapshot["packages"] += [{"name": f"app{n:02}", "version": "1.0"} for n in range(20)]
    next(p for p in snapshot["packages"] if p["name"] == "numpy")["version"] = "2.0.9"
    return snapshot


def test_what_matters_to_tensorflow_comes_first(tmp_path):
    found = differences(diff(tmp_path, recorded(), today(), "--format", "json"))
    assert [entry[:2] for entry in found[:7]] == [
        ("verdict", "GPUs seen"),
        ("stack", "GPUs"),
        ("stack", "Driver"),
        ("dependencies", "numpy"),
        ("variables", "CUDA_VISIBLE_DEVICES"),
        ("machine", "Kernel"),
        ("packages", "app00"),
    ]
    assert (found[0][2:], found[4][2:], len(found)) == (("2", "0"), (None, ""), 26)


def test_the_text_names_the_new_fault_and_folds_other_packages(tmp_path):
    text = diff(tmp_path, recorded(), today()).stdout
    marks = [
        "2 -> 0",
        "Only in B",
        "[gpu-hidden-by-env]",
        "numpy",
        'unset -> ""',
        "5 more packages",
    ]
    assert sorted(marks, key=text.index) == marks
    assert "app19" not in text
    assert "app19" in diff(tmp_path, recorded(), today(), "--all").stdout


def test_only_a_new_fault_gives_status_one(tmp_path):
    sound, faulty = recorded(), with_ecc_errors(recorded())
    pairs = [(sound, faulty), (faulty, sound), (faulty, faulty)]
    assert [diff(tmp_path, *pair).returncode for pair in pairs] == [1, 0, 0]


def test_the_passing_state_of_a_machine_is_no_difference(tmp_path):
    later = recorded() | {"created": "2030-01-01T00:00:00Z"}
    later["host"] |= {
        "name": "gpu002",
        "memory_available": 1,
        "memory": later["host"]["memory"] + 4096,
    }
    later["nvml"]["devices"][0] |= {"temperature": 70, "uuid": "GPU-other"}
    assert diff(tmp_path, recorded(), later).stdout.endswith("\nNo difference was found.\n")


def test_an_unknown_section_does_not_read_as_removed_packages(tmp_path):
    done = diff(tmp_path, recorded(), recorded() | {"packages": None}, "--format", "json")
    assert not {"dependencies", "packages"} & {entry[0] for entry in differences(done)}
    assert "B has no record of its packages" in json.loads(done.stdout)["unknown"]


def test_a_conda_package_from_another_channel(tmp_path):
    def with_cudnn(channel):
        package = {"name": "cudnn", "version": "9.1", "build": "h1_0", "channel": channel}
        return recorded() | {"conda": {"prefix": "/opt/conda", "packages": [package]}}

    done = diff(tmp_path, with_cudnn("conda-forge"), with_cudnn("pkgs/main"), "--format", "json")
    expected = ("dependencies", "cudnn", "9.1 h1_0 (conda-forge)", "9.1 h1_0 (defaults)")
    assert differences(done) == [expected]


def test_a_conda_library_is_told_from_the_python_package_of_the_same_name(tmp_path):
    def with_flatbuffers(library, binding):
        snapshot = recorded()
        package = next(p for p in snapshot["packages"] if p["name"] == "flatbuffers")
        package |= {"version": binding, "installer": "conda"}
        records = [
            {"name": name, "version": version, "build": "h1_0", "channel": "conda-forge"}
            for name, version in (("flatbuffers", library), ("python-flatbuffers", binding))
        ]
        return snapshot | {"conda": {"prefix": "/opt/conda", "packages": records}}

    def changed(library, binding):
        pair = with_flatbuffers("24.3", "25.2"), with_flatbuffers(library, binding)
        return [(d[1], d[3]) for d in differences(diff(tmp_path, *pair, "--format", "json"))]

    assert changed("24.12", "25.2") == [("flatbuffers (conda)", "24.12 h1_0 (conda-forge)")]
    assert changed("24.3", "25.9") == [("flatbuffers", "25.9 h1_0 (conda-forge)")]


def test_text_from_a_snapshot_stays_text(tmp_path):
    text = diff(tmp_path, recorded(), with_hostile_text(recorded())).stdout
    assert ("\x1b" in text, r"\x1b[2J" in text) == (False, True)


def test_two_real_environments(python, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    done = tfdoctor("diff", python, "bare", "--format", "json", cwd=tmp_path)
    assert done.returncode == 1
    assert differences(done)[0] == ("verdict", "Imports", "yes", "no")
    assert ("dependencies", "tensorflow-cpu", NEWEST, None) in differences(done)


def test_the_script_gives_a_snapshot_where_nothing_is_installed(python, tmp_path):
    tfdoctor("snapshot", "--script", "--quick", "--output", tmp_path / "probe.py")
    taken = subprocess.run(
        [python, "probe.py"], cwd=tmp_path, capture_output=True, text=True
    ).stdout
    assert json.loads(taken)["tensorflow"]["version"] == NEWEST
    assert [path.name for path in tmp_path.iterdir()] == ["probe.py"]
    compared = report_of("diff", "-", python, input="Last login: today\n" + taken)
    assert (compared["a"]["verdict"]["imports"], compared["differences"]) == (True, [])


@pytest.mark.parametrize(
    ("operand", "words"),
    [
        ("gone.json", "no such file"),
        ("notes", "not JSON"),
        (".", "no Python in"),
        ("-", "only one"),
    ],
)
def test_a_wrong_operand(tmp_path, operand, words):
    (tmp_path / "notes").write_text("it worked yesterday")
    assert_refused(tfdoctor("diff", operand, "-", cwd=tmp_path), words)
