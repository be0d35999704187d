"""Audits and health checks on a real Slurm."""

import json
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import replace

import pytest

from tests.cluster.slurmd import PROGRAMS, slurm_cluster
from tests.support.cli import ROOT, TFDOCTOR, assert_refused, faults, report_of, tfdoctor
from tests.support.clusters import groups_of, require, statuses, unavailable
from tests.support.hosts import A100, SERVER, Card, Host, write
from tests.support.processes import wait_until, with_usual_ctrl_c

HEALTH_CHECK = ROOT / "examples" / "slurm" / "health-check"
NHC_CHECK = ROOT / "examples" / "nhc" / "tfdoctor.nhc"
REMAP_PENDING = Host((A100, replace(A100, remap_pending=True)))
BLIND = replace(REMAP_PENDING, nvml_init_error=999)
NO_NVML = replace(REMAP_PENDING, has_nvml=False)
HOSTS = {
    "n1": SERVER,
    "n2": SERVER,
    "n3": replace(SERVER, driver="550.54.15", cuda=12040),
    "faulty": Host((A100, replace(A100, ecc_errors=2))),
    "busy": SERVER,
    "dead": None,
}


@pytest.fixture(scope="module")
def slurm(tmp_path_factory):
    """slurmd runs the health check as it starts, under a Python that has no TensorFlow."""
    require(*PROGRAMS)
    if os.geteuid():
        unavailable("Slurm's daemons need root")
    folder = tmp_path_factory.mktemp("slurm")
    write(
        folder / "health",
        f"""#!/bin/sh
        export SLURM_CONF={folder}/slurm.conf TFDOCTOR={TFDOCTOR} PYTHON={sys._base_executable}
        until [ -e {folder}/started ]; do /bin/sleep 0.1; done
        {HEALTH_CHECK}
        echo $? >{folder}/status.$SLURMD_NODENAME
        /bin/mv {folder}/status.$SLURMD_NODENAME {folder}/checked.$SLURMD_NODENAME
        """,
    )
    (folder / "health").chmod(0o755)
    with slurm_cluster(folder, HOSTS, folder / "health") as cluster:
        wait_until(lambda: len(list(folder.glob("checked.*"))) == len(HOSTS) - 1)
        yield cluster


def audit_of(slurm, *arguments, **options):
    wait_until(lambda: "tfdoctor" not in slurm.jobs())
    return report_of("audit", "--slurm", *arguments, prefix=slurm.prefix, **options)


def health_check(slurm, node, host=None, **settings):
    settings = {"TFDOCTOR": TFDOCTOR, "PYTHON": sys.executable, "SLURMD_NODENAME": node, **settings}
    command = [*slurm.prefix, *(host or HOSTS[node]).prefix(), HEALTH_CHECK]
    return subprocess.run(command, env={**os.environ, **settings}, capture_output=True, text=True)


def test_the_health_check_drains_the_faulty_node_alone(slurm):
    assert slurm.state("faulty") == "drained"
    assert slurm.state("faulty", "%E").startswith("tfdoctor: gpu-hardware-fault: GPU 1")
    for node in ("n1", "n2", "n3"):
        assert (slurm.folder / f"checked.{node}").read_text() == "0\n"
        assert slurm.state(node) == "idle"


def test_the_health_check_keeps_an_earlier_reason(slurm):
    slurm.run("scontrol", "update", "nodename=faulty", "state=drain", "reason=new fans")
    assert health_check(slurm, "faulty").returncode == 0
    assert slurm.state("faulty", "%E") == "new fans"


def test_the_health_check_drains_a_node_and_resumes_it_once_it_is_mended(slurm):
    assert health_check(slurm, "n2", REMAP_PENDING).returncode == 0
    assert slurm.state("n2") == "drained"
    assert slurm.state("n2", "%E").startswith("tfdoctor: gpu-memory-repair-pending: GPU 1 (0000:02")

    health_check(slurm, "n2", replace(SERVER, other_cards=(Card(),)))
    assert "gpu-missing-from-driver" in slurm.state("n2", "%E")
    for unsure in ({"RESUME": "no"}, {"POLICY": "/absent"}, {"host": BLIND}, {"host": NO_NVML}):
        health_check(slurm, "n2", **unsure)
        assert slurm.state("n2") == "drained", unsure

    assert health_check(slurm, "n2", Host((A100, replace(A100, pcie_lanes=8)))).returncode == 0
    assert slurm.state("n2", "%E") == "none"
    wait_until(lambda: slurm.state("n2") == "idle", patience=60)


def test_the_health_check_resumes_no_node_that_an_admin_drained(slurm):
    slurm.run("scontrol", "update", "nodename=n2", "state=drain", "reason=ask tfdoctor: why")
    assert health_check(slurm, "n2").returncode == 0
    assert (slurm.state("n2"), slurm.state("n2", "%E")) == ("drained", "ask tfdoctor: why")
    slurm.run("scontrol", "update", "nodename=n2", "state=undrain")
    wait_until(lambda: slurm.state("n2") == "idle", patience=60)


def test_the_health_check_keeps_the_reason_of_a_node_that_awaits_a_reboot(slurm):
    slurm.run("sbatch", "-Jlast", "-wn2", "-o/dev/null", "--wrap=sleep 900")
    wait_until(lambda: slurm.state("n2") == "mixed")
    slurm.run("scontrol", "reboot", "ASAP", "reason=new kernel", "n2")
    health_check(slurm, "n2", REMAP_PENDING)
    assert slurm.state("n2", "%E") == "new kernel"
    slurm.run("scontrol", "cancel_reboot", "n2")
    slurm.run("scancel", "--name=last")
    wait_until(lambda: slurm.state("n2") == "idle", patience=60)


@pytest.mark.heavy
def test_nhc_drains_with_the_finding_and_resumes(slurm, tmp_path):
    source = os.environ.get("TFDOCTOR_TEST_NHC")
    if not source:
        pytest.skip("set TFDOCTOR_TEST_NHC to a checkout of LBNL's NHC")
    shutil.copytree(f"{source}/scripts", tmp_path / "scripts")
    shutil.copy(NHC_CHECK, tmp_path / "scripts")

    def nhc(host, arguments=""):
        write(tmp_path / "nhc.conf", f"* || check_tfdoctor {arguments}\n")
        settings = [f"HELPERDIR={source}/helpers", f"TFDOCTOR={TFDOCTOR}", "HOSTNAME=n2"]
        settings += [f"TFDOCTOR_PYTHON={sys.executable}", "NHC_RM=slurm"]
        command = ["bash", f"{source}/nhc", "-D", tmp_path, "-l", tmp_path / "log", "-t", "55"]
        return subprocess.run([*slurm.prefix, *host.prefix(), *command, *settings]).returncode

    assert (nhc(SERVER, "--misspelt"), slurm.state("n2")) == (0, "idle")
    assert (nhc(REMAP_PENDING), slurm.state("n2")) == (1, "drained")
    assert slurm.state("n2", "%E").startswith("NHC: tfdoctor: gpu-memory-repair-pending: GPU 1 (")
    assert (nhc(SERVER, "--misspelt"), nhc(BLIND), slurm.state("n2")) == (0, 0, "drained")
    assert (nhc(NO_NVML), slurm.state("n2")) == (0, "drained")
    assert nhc(SERVER) == 0
    wait_until(lambda: slurm.state("n2") == "idle", patience=60)


@pytest.mark.parametrize("setting", ["TFDOCTOR", "PYTHON", "POLICY"])
def test_trouble_of_its_own_drains_nothing(slurm, setting):
    done = health_check(slurm, "n1", **{setting: "/nonexistent"})
    assert (done.returncode, slurm.state("n1")) == (3, "idle")
    assert "/nonexistent" in done.stderr


def test_the_health_check_passes_shellcheck():
    shellcheck = os.path.join(os.path.dirname(sys.executable), "shellcheck")
    scripts = [HEALTH_CHECK, NHC_CHECK, ROOT / ".ci" / "install-test-tools"]
    subprocess.run([shellcheck, *scripts], check=True)


def test_busy_drained_and_dead_nodes_are_reported(slurm, python, tmp_path):
    slurm.run("scontrol", "update", "nodename=dead", "state=down", "reason=no power")
    slurm.run("sbatch", "-Jhog", "-wbusy", "--exclusive", "-o/dev/null", "--wrap=sleep 900")
    wait_until(lambda: slurm.state("busy") == "allocated")
    audit = audit_of(slurm, "--python", python, "--scope", "host", "--save", tmp_path)

    reasons = {name: node["reason"] for name, node in audit["nodes"].items() if node["reason"]}
    assert reasons.keys() == {"busy", "dead", "faulty"}
    assert reasons["busy"] == "Slurm lists it as busy"
    assert "down" in reasons["dead"]
    assert "(no power)" in reasons["dead"]
    assert "drained" in reasons["faulty"]
    groups = groups_of(audit)
    assert (next(iter(groups)), list(groups["n3"]["differs"])) == ("n[1-2]", ["driver"])
    variables = json.loads((tmp_path / "n2.json").read_text())["variables"]
    assert (variables["SLURMD_NODENAME"], variables["CUDA_VISIBLE_DEVICES"]) == ("n2", "0,1")
    assert variables["SLURM_JOB_PARTITION"] == "main"


def test_it_sees_what_a_job_sees(slurm, python, tmp_path):
    request = ["--partition", "small", "--gres", "gpu:1", "--account", "physics"]
    setup = "export CUDA_HOME=/$SLURM_JOB_ACCOUNT"
    inside_a_job = {**os.environ, "SLURM_JOB_ID": "999", "SLURM_CPUS_PER_TASK": "64"}
    more = ["--python", python, "--setup", setup, "--save", tmp_path]
    audit = audit_of(slurm, *request, *more, env=inside_a_job)

    assert statuses(audit) == {"n1": "ok", "n2": "ok"}
    variables = json.loads((tmp_path / "n1.json").read_text())["variables"]
    names = ("SLURM_JOB_PARTITION", "CUDA_VISIBLE_DEVICES", "CUDA_HOME")
    assert [variables[name] for name in names] == ["small", "0", "/physics"]
    assert "gpu-hidden-by-env" not in faults(audit["nodes"]["n1"]["report"])


def test_inside_an_allocation_its_own_nodes_are_not_busy(slurm, python, tmp_path):
    wait_until(lambda: "tfdoctor" not in slurm.jobs())
    salloc = ["salloc", "-Jmine", "-wn[1-2]", "--exclusive", "--gres=gpu:2"]
    more = ["--nodes", "n[1-3]", "--python", python, "--save", tmp_path]
    audit = report_of("audit", "--slurm", *more, prefix=[*slurm.prefix, *salloc])
    wait_until(lambda: "mine" not in slurm.jobs())

    assert statuses(audit) == {"n1": "ok", "n2": "ok", "n3": "ok"}
    n1, n2, n3 = (json.loads((tmp_path / f"n{n}.json").read_text())["variables"] for n in (1, 2, 3))
    assert n1["SLURM_JOB_ID"] == n2["SLURM_JOB_ID"] != n3["SLURM_JOB_ID"]
    assert (n2["SLURMD_NODENAME"], n2["CUDA_VISIBLE_DEVICES"]) == ("n2", "0,1")


def test_nodes_that_fail_in_the_job_leave_none_behind(slurm):
    """The GPUs of n2 are taken, although sinfo shows the node as only partly in use."""
    slurm.run("sbatch", "-Jgpus", "-wn2", "--gres=gpu:2", "-o/dev/null", "--wrap=sleep 900")
    wait_until(lambda: slurm.state("n2") == "mixed")
    setup = '[ "$SLURMD_NODENAME" = n3 ] || sleep 900'
    more = ["--python", "/nonexistent/python", "--setup", setup, "--timeout", 25]
    audit = audit_of(slurm, "--nodes", "n[1-3],n9", *more)
    slurm.run("scancel", "--name=gpus")

    unreachable = dict.fromkeys(["n2", "n9"], "unreachable")
    assert statuses(audit) == {"n1": "timeout", "n3": "failed", **unreachable}
    assert "busy" in audit["nodes"]["n2"]["reason"]
    assert "no Python" in audit["nodes"]["n3"]["reason"]
    wait_until(lambda: not {"tfdoctor", "gpus"} & {*slurm.jobs()}, patience=40)


def test_ctrl_c_cancels_the_jobs(slurm, tmp_path):
    setup = f"touch {tmp_path}/running; sleep 900"
    with subprocess.Popen(
        [*slurm.prefix, TFDOCTOR, "audit", "--slurm", "--nodes", "n3", "--setup", setup],
        stdout=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=with_usual_ctrl_c,
    ) as run:
        wait_until((tmp_path / "running").exists)
        os.killpg(run.pid, signal.SIGINT)
        assert b"The audit was interrupted." in run.communicate()[0]
    wait_until(lambda: "tfdoctor" not in slurm.jobs(), patience=40)


def test_a_partition_that_is_down_or_unknown(slurm):
    audit = audit_of(slurm, "--partition", "closed")
    assert audit["nodes"]["n1"]["reason"] == "its partition closed is down"
    done = tfdoctor("audit", "--slurm", "--partition", "nowhere", prefix=slurm.prefix)
    assert_refused(done, "no node in the partition nowhere")
