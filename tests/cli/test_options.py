import json
import os
import subprocess

import pytest

from tests.support.cli import TFDOCTOR, assert_refused, faults, report_of, tfdoctor
from tests.support.snapshots import CPU_LAPTOP, HEALTHY
from tfdoctor.cli.app import command_names
from tfdoctor.core import __version__


@pytest.fixture
def two_faults(tmp_path):
    recorded = HEALTHY.unloaded("cufft").set(host__shared_memory=1 << 20)
    return ["check", "--snapshot", recorded.save(tmp_path / "two.json")]


def test_the_json_report_keeps_its_contract(two_faults):
    report = report_of(*two_faults)
    assert report["schema"] == 1
    assert report["verdict"] == {"imports": True, "gpus": 0, "basis": "predicted", "keras": None}
    assert [(f["id"], f["severity"], f["location"]) for f in report["findings"]] == [
        ("cuda-library-missing", "error", None),
        ("shared-memory-too-small", "warning", None),
    ]
    assert report["findings"][0].keys() >= {"scope", "summary", "evidence", "remedies"}
    assert {"id": "gpu-too-old", "status": "passed", "reason": None} in report["checks"]


def test_selection_changes_the_findings_and_not_the_verdict(two_faults):
    report = report_of(*two_faults, "--skip", "libraries")
    assert (faults(report), report["verdict"]["gpus"]) == (["shared-memory-too-small"], 0)
    assert faults(report_of(*two_faults, "--only", "cuda-library-missing,wsl")) == [
        "cuda-library-missing"
    ]


def test_the_exit_status(two_faults):
    assert tfdoctor(*two_faults).returncode == 1
    assert tfdoctor(*two_faults, "--skip", "libraries").returncode == 0
    assert tfdoctor(*two_faults, "--skip", "libraries", "--fail-on", "warning").returncode == 1


def test_the_suggested_command_names_the_same_target(two_faults):
    last_line = tfdoctor(*two_faults).stdout.splitlines()[-1]
    assert last_line == f"For the commands: tfdoctor fix --suggest --snapshot {two_faults[-1]}"


def test_expect_gpu(tmp_path):
    saved = CPU_LAPTOP.save(tmp_path / "laptop.json")
    assert "gpu-not-found" in faults(report_of("check", "--snapshot", saved, "--expect-gpu"))


def test_output_goes_to_the_file_alone(two_faults, tmp_path):
    done = tfdoctor(*two_faults, "--format", "json", "--output", tmp_path / "report.json")
    assert done.stdout == ""
    assert json.loads((tmp_path / "report.json").read_text()) == report_of(*two_faults)


def test_text_from_a_snapshot_cannot_steer_the_terminal(tmp_path):
    hostile = HEALTHY.cards("\x1b]0;owned\x07\nerror[x]", "5.0").save(tmp_path / "hostile.json")
    for command in ("check", "fix"):
        printed = tfdoctor(command, "--snapshot", hostile).stdout
        assert r"\x1b]0;owned\x07\nerror[x]" in printed
        assert "\x1b" not in printed


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["check", "--python", "/no/such/python"], "no such program"),
        (["check", "--python", "/bin/true"], "not a working Python"),
        (["check", "--python", "/etc/passwd"], "not an executable"),
        (["check", "--env", "/etc"], "there is no Python in /etc"),
        (["check", "--env", "no-such-name"], "no conda, mamba or pixi environment"),
        (["check", "--env", "a", "--python", "b"], "not both"),
        (["check", "--only", "driver-to-old"], "did you mean driver-too-old?"),
        (["check", "--timeout", "nan"], "must be a number"),
        (["checks", "nonsense"], "no finding id or group"),
        (["check", "--snapshot", "/no/such.json"], "No such file"),
        (["check", "--output", "/no/such/report"], "there is no folder"),
    ],
)
def test_bad_input_gets_one_line(arguments, words):
    assert_refused(tfdoctor(*arguments), words)


def test_a_reader_that_leaves_causes_no_complaint():
    done = subprocess.run(f"'{TFDOCTOR}' checks | true", shell=True, capture_output=True)
    assert done.stderr == b""


def test_the_version_and_the_manual():
    assert tfdoctor("--version").stdout == f"tfdoctor {__version__}\n"
    assert "driver-too-old" in tfdoctor("checks").stdout
    assert tfdoctor("checks", "driver-too-old").stdout.startswith("driver-too-old: ")


@pytest.mark.parametrize("command", ["", *command_names()])
def test_help_fits_80_columns_and_is_whole(command):
    shown = tfdoctor(*command.split(), "--help", env=os.environ | {"COLUMNS": "80"}).stdout
    assert shown.startswith("Usage: ")
    assert [line for line in shown.splitlines()[1:] if len(line) > 80 or line[-3:] == "..."] == []


def test_the_shell_completes_commands():
    asking = {"_TFDOCTOR_COMPLETE": "complete_bash", "COMP_WORDS": "tfdoctor ch", "COMP_CWORD": "1"}
    assert tfdoctor(env=os.environ | asking).stdout.split() == ["check", "checks"]
