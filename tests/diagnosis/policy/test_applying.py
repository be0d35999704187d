import pytest

from tests.support.cli import assert_refused, faults, report_of, tfdoctor
from tests.support.clusters import recorded, with_ecc_errors, write_snapshots


@pytest.fixture
def command(tmp_path):
    def arguments(policy, snapshot):
        (tmp_path / "policy.yaml").write_text(policy)
        path = write_snapshots(tmp_path, node=snapshot) / "node.json"
        return "check", "--snapshot", path, "--policy", tmp_path / "policy.yaml"

    return arguments


def with_channels(*channels):
    packages = [
        {"name": f"p{number}", "version": "1", "build": "0", "channel": channel}
        for number, channel in enumerate(channels)
    ]
    return recorded() | {"conda": {"prefix": "/opt/conda", "packages": packages}}


def outcomes(report):
    return {c["id"]: c["status"] for c in report["checks"] if c["id"].startswith("policy-")}


MET = "require: {driver: '<=580', tensorflow: 2.22, gpus: 2, channels: [conda-forge, defaults]}"
UNMET = "require: {driver: '<580', tensorflow: 2.2, gpus: '>=4', channels: conda-forge}"
IDS = ["policy-driver", "policy-gpu-count", "policy-tensorflow", "policy-channel"]


def test_requirements_that_are_met_and_unmet(command):
    snapshot = with_channels("conda-forge", "pkgs/main")
    assert outcomes(report_of(*command(MET, snapshot))) == dict.fromkeys(IDS, "passed")
    report = report_of(*command(UNMET, snapshot))
    assert (faults(report), report["verdict"]["gpus"]) == (IDS, 2)
    assert faults(report_of(*command(UNMET, snapshot), "--scope", "host")) == IDS[:2]


def test_what_is_unknown_breaks_no_requirement(command):
    assert outcomes(report_of(*command(UNMET, {"schema": 1}))) == dict.fromkeys(IDS, "skipped")


def test_a_job_with_one_gpu_does_not_make_the_node_short_of_them(command):
    snapshot = recorded()
    del snapshot["nvml"]["devices"][1], snapshot["driver"]["devices"][1]
    assert faults(report_of(*command("require: {gpus: 2}", snapshot))) == ["policy-gpu-count"]
    snapshot["variables"]["SLURM_JOB_ID"] = "7"
    assert faults(report_of(*command("require: {gpus: 2}", snapshot))) == []


def test_an_ignored_finding_leaves_its_reason(command):
    done = tfdoctor(*command("ignore: {gpu-hardware-fault: on order}", with_ecc_errors(recorded())))
    assert (done.returncode, "ECC" in done.stdout) == (0, False)
    assert "gpu-hardware-fault (on order)" in done.stdout


def test_a_changed_severity_decides_the_exit_status(command):
    arguments = command("severity: {gpu-hardware-fault: warning}", with_ecc_errors(recorded()))
    assert tfdoctor(*arguments).returncode == 0
    assert tfdoctor(*arguments, "--fail-on", "warning").returncode == 1


def test_a_raised_severity_does_not_turn_a_note_into_a_fault(command):
    """A note says that the cause is harmless here, as a missing library is on a login node."""
    snapshot = recorded() | {"driver": {"run": {"state": "ok"}}, "nvml": None, "kernel": {}}
    missing = "libcudnn.so.9: cannot open shared object file: No such file or directory"
    snapshot["libraries"]["opened"]["cudnn"] = {
        "soname": "libcudnn.so.9",
        "state": "failed",
        "error": missing,
    }
    (note,) = report_of(*command("schema: 1", snapshot))["findings"]
    assert note["severity"] == "info"
    assert (
        tfdoctor(
            *command(f"severity: {{{note['id']}: warning}}", snapshot), "--fail-on", "warning"
        ).returncode
        == 0
    )


def test_a_mistake_is_one_line(command):
    done = tfdoctor(*command("require:\n  gpu: 2\n", recorded()))
    assert_refused(done, "policy.yaml, line 2: require.gpu: unknown key (did you mean gpus?)")
