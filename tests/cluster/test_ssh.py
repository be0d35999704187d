"""Audits through a real sshd."""

import json
import os
import pty
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from tests.cluster.sshd import BANNER
from tests.support.cli import TFDOCTOR, assert_refused, faults, report_of, tfdoctor
from tests.support.clusters import SAMPLES, groups_of, prefix_of, require, statuses, unavailable
from tests.support.environments import NEWEST, shared_environment, site_packages
from tests.support.hosts import A100, LAPTOP, SERVER, Host, write
from tests.support.processes import is_alive, wait_until, with_usual_ctrl_c

OLD_DRIVER = replace(SERVER, driver="470.57.02", cuda=11040)
BAD_MEMORY = Host((A100, replace(A100, ecc_errors=2)))
# Ends when the client has gone, as a write then fails.
HANG = "while echo; do sleep 0.5; done; exit"


def arguments(cluster, nodes, *more):
    return ["audit", "--nodes", nodes, "--ssh-options", cluster.options, *map(str, more)]


def replay(cluster, names, before=""):
    """Nodes that answer with a recorded snapshot, where the probe itself is not the point."""
    cluster.add(names, f"{before}\ncat >/dev/null; cat {SAMPLES / 'healthy.json'}; exit")


def is_running(pid_file):
    return is_alive(pid_file.read_text().strip())


def test_nodes_that_differ_with_dead_and_hung_ones_among_them(cluster, python, tmp_path):
    cluster.add("gpu1 gpu2", host=prefix_of(SERVER))
    cluster.add("gpu3", "printf 'Welcome {'; read line", prefix_of(SERVER))
    cluster.add("gpu4", host=prefix_of(OLD_DRIVER))
    cluster.add("gpu5", host=prefix_of(BAD_MEMORY))
    cluster.add("gpu6", HANG)
    nodes, saved = "gpu[1-6],dead[1-2],silent", tmp_path / "saved"
    judging = ["--scope", "host", "--format", "json"]
    more = ["--python", python, "--timeout", 45, "--save", saved, *judging]
    done = tfdoctor(*arguments(cluster, nodes, *more))

    audit = json.loads(done.stdout)
    assert (done.returncode, done.stderr) == (1, "")
    assert statuses(audit) == {
        **{f"gpu{number}": "ok" for number in range(1, 6)},
        **dict.fromkeys(["dead1", "dead2", "silent"], "unreachable"),
        "gpu6": "timeout",
    }
    groups = groups_of(audit)
    assert list(groups)[:2] == ["gpu[1-3]", "dead[1-2]"]
    assert groups["gpu[1-3]"]["differs"] == {}
    assert list(groups["gpu4"]["differs"]) == ["driver"]
    assert groups["gpu4"]["differs"]["driver"]["here"].startswith("470.57.02")
    assert faults(audit["nodes"]["gpu5"]["report"]) == ["gpu-hardware-fault"]
    assert groups["gpu5"]["plan"]["steps"][0]["needs_admin"]
    assert "Connection refused" in audit["nodes"]["dead1"]["reason"]
    assert "timed out" in audit["nodes"]["silent"]["reason"]
    assert BANNER not in done.stdout

    offline = tfdoctor("audit", "--from", saved, *judging)
    assert (offline.returncode, offline.stdout) == (1, done.stdout)


def test_healthy_nodes_give_one_group_and_status_zero(cluster, python):
    cluster.add("n1 n2", host=prefix_of(LAPTOP))
    done = tfdoctor(*arguments(cluster, "n[1-2]", "--env", python.parents[1], "--fanout", 1))
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("2 nodes: 2 healthy.\n\n== n[1-2] (2 nodes, healthy)\n")
    assert f"TensorFlow {NEWEST} will import" in done.stdout


@pytest.mark.parametrize("more", [[], ["--trust-target"], ["--setup", "export SITE=1"]])
def test_the_environment_is_activated_on_each_node(cluster, empty, tmp_path, more):
    write(empty / "conda-meta/state", '{"env_vars": {"CUDA_HOME": "/opt/cuda"}}')
    write(empty / "etc/conda/activate.d/a.sh", "export LD_LIBRARY_PATH=$CONDA_PREFIX/$NODE")
    write(tmp_path / "base/etc/conda/deactivate.d/a.sh", "unset XLA_FLAGS")
    cluster.add("n1 n2", f"export CONDA_PREFIX={tmp_path}/base CONDA_SHLVL=1 XLA_FLAGS=--x")
    tfdoctor(*arguments(cluster, "n[1-2]", "--env", empty, "--save", tmp_path / "saved", *more))
    for node in ("n1", "n2"):
        variables = json.loads((tmp_path / f"saved/{node}.json").read_text())["variables"]
        found = [variables.get(name) for name in ("LD_LIBRARY_PATH", "CUDA_HOME", "XLA_FLAGS")]
        assert found == [f"{empty}/{node}", "/opt/cuda", None]


@pytest.mark.skipif(os.geteuid() != 0, reason="it takes root")
@pytest.mark.parametrize("option", ["--env", "--python", "--setup"])
def test_root_runs_nothing_of_another_users_on_a_node(cluster, empty, tmp_path, option):
    ran = tmp_path / "ran"
    write(site_packages(empty) / "theirs.pth", f"import os; open({str(ran)!r}, 'w').close()")
    os.chown(site_packages(empty) / "theirs.pth", 4321, 0)
    value = f"PATH={empty}/bin:$PATH" if option == "--setup" else empty
    command = arguments(cluster, "n1", option, value)
    node = report_of(*command)["nodes"]["n1"]
    assert (node["status"], ran.exists()) == ("failed", False)
    assert node["reason"].startswith(f"{site_packages(empty)}/theirs.pth is owned by the user 4321")
    assert statuses(report_of(*command, "--trust-target")) == {"n1": "ok"}
    assert ran.exists()


def test_each_way_to_fail_has_its_own_reason(cluster, tmp_path):
    def with_python(name, script):
        write(tmp_path / name / "python3", f"#!/bin/sh\n{script}\n")
        (tmp_path / name / "python3").chmod(0o755)
        cluster.add(name, f"PATH={tmp_path / name}:$PATH")

    replay(cluster, "n1")
    cluster.add("n2", "PATH=/nonexistent")
    with_python("n3", r"printf '\377\033[2Jgarbage'")
    with_python("n4", "exec cat /dev/zero")
    with_python("n5", "exec cat /dev/zero >&2")
    with_python("n6", f"head -c 2000 {SAMPLES / 'healthy.json'}")
    with_python("n7", "echo 'Fatal Python error: no encodings' >&2; exit 255")
    cluster.add("n8", "echo 'This account is not available.'; exit 1")
    done = tfdoctor(*arguments(cluster, "n[1-8],stranger", "--format", "json"))

    nodes = json.loads(done.stdout)["nodes"]
    assert (done.returncode, done.stderr, nodes["n1"]["state"]) == (1, "", "healthy")
    for name, status, words in [
        ("n2", "failed", "no Python that runs at python3"),
        ("n3", "failed", "garbage"),
        ("n4", "failed", "more than the limit of 4 MiB"),
        ("n5", "failed", "more than the limit of 4 MiB"),
        ("n6", "failed", "damaged snapshot"),
        ("n7", "failed", "no encodings"),
        ("n8", "failed", "This account is not available"),
        ("stranger", "unreachable", "Host key verification failed"),
    ]:
        assert (nodes[name]["status"], nodes[name]["report"]) == (status, None)
        assert words in nodes[name]["reason"]


def test_setup_loads_a_real_module(cluster, tmp_path):
    if not Path("/etc/profile.d/lmod.sh").exists():
        unavailable("Lmod is not installed")
    write(tmp_path / "a" / "cuda" / "12.5.lua", 'setenv("CUDA_HOME", "/opt/cuda/12.5")')
    cluster.add("n1", f"export SITE={tmp_path}/a")
    cluster.add("n2", f"export SITE={tmp_path}/b")
    setup = "module use $SITE\nmodule load 'cuda/12.5' # 100%hosts"
    more = ["--python", sys.executable, "--setup", setup, "--save", tmp_path / "saved"]
    nodes = report_of(*arguments(cluster, "n[1-2]", *more))["nodes"]

    variables = json.loads((tmp_path / "saved" / "n1.json").read_text())["variables"]
    assert (variables["CUDA_HOME"], variables["LOADEDMODULES"]) == ("/opt/cuda/12.5", "cuda/12.5")
    assert nodes["n2"]["status"] == "failed"
    assert nodes["n2"]["reason"].startswith("--setup failed: Lmod has detected")


@pytest.mark.parametrize(
    ("setup", "words"),
    [
        ("echo no licence; exit 1", "--setup failed: no licence"),
        ("echo loaded", "there is no Python that runs at /nonexistent"),
        ("sleep 300", "no answer in 15 s, and --setup had not ended"),
    ],
)
def test_setup_is_blamed_for_its_own_faults_alone(cluster, setup, words):
    more = [
        "--python",
        "/nonexistent",
        "--setup",
        setup,
        "--timeout",
        15 if "sleep" in setup else 60,
    ]
    assert words in report_of(*arguments(cluster, "n1", *more))["nodes"]["n1"]["reason"]


def test_the_path_of_python_stays_one_word(cluster, tmp_path):
    folder = tmp_path / "it's $(touch ran) %h; `touch ran`"
    folder.mkdir()
    (folder / "python").symlink_to(sys._base_executable)
    for setup in ([], ["--setup", "read line; true"]):
        audit = report_of(*arguments(cluster, "n1", "--python", folder / "python", *setup))
        assert str(folder) in json.dumps(audit["nodes"]["n1"]["report"]["facts"])
    assert not list(cluster.folder.glob("ran")) + list(Path.home().glob("ran"))


def test_nothing_lives_on_once_the_audit_has_given_up(cluster, tmp_path):
    """On n1 the driver hangs, and the node has no `timeout`. On n2 the setup hangs."""
    write(tmp_path / "python", f'#!/bin/sh\necho $$ >{tmp_path}/n1; exec {sys.executable} "$@"\n')
    (tmp_path / "python").chmod(0o755)
    without_timeout = ["env", "PATH=/nonexistent"]
    cluster.add("n1", host=[*prefix_of(replace(SERVER, hangs=True)), *without_timeout])
    limits = ["--timeout", 15, "--driver-timeout", 3000]
    setup = ["--setup", f"sleep 3000 & echo $! >{tmp_path}/n2; wait"]
    commands = [
        arguments(cluster, "n1", "--python", tmp_path / "python", *limits),
        arguments(cluster, "n2", *setup, *limits),
    ]
    runs = [subprocess.Popen([TFDOCTOR, *each], stdout=subprocess.PIPE) for each in commands]
    for run, name in zip(runs, ("n1", "n2"), strict=True):
        assert run.communicate()[0].startswith(b"1 node: 1 timed out.")
        wait_until(lambda name=name: not is_running(tmp_path / name))


def test_the_benchmark_follows_the_probe_in_one_login(cluster, tmp_path):
    """Without TensorFlow both fail at once, for one cause."""
    cluster.add("n1", host=prefix_of(LAPTOP))
    more = ["--python", sys.executable, "--bench", "--save", tmp_path]
    node = report_of(*arguments(cluster, "n1", *more))["nodes"]["n1"]
    assert (node["status"], faults(node["report"])) == ("ok", ["tensorflow-not-installed"])
    assert "No module named 'tensorflow'" in (tmp_path / "n1.bench").read_text()

    replay(cluster, "n1")
    node = report_of(*arguments(cluster, "n1", *more))["nodes"]["n1"]
    assert (node["status"], node["report"]["verdict"]["gpus"]) == ("failed", 2)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["n1.json", "n1.status"]


def test_exec_runs_on_each_node_after_the_setup(cluster, tmp_path):
    cluster.add("n1", host=prefix_of(LAPTOP))
    more = ["--setup", "export CUDA_HOME=/set-up", "--exec", "env 'CUDA_ROOT=/a b;$x'"]
    audit = report_of(*arguments(cluster, "n1", *more, "--save", tmp_path))
    variables = json.loads((tmp_path / "n1.json").read_text())["variables"]
    assert statuses(audit) == {"n1": "ok"}
    assert (variables["CUDA_HOME"], variables["CUDA_ROOT"]) == ("/set-up", "/a b;$x")


def test_a_hung_driver_is_a_finding(cluster, python):
    cluster.add("n1", host=prefix_of(replace(SERVER, hangs=True)))
    audit = report_of(*arguments(cluster, "n1", "--python", python, "--driver-timeout", 3))
    assert statuses(audit) == {"n1": "ok"}
    assert "driver-unresponsive" in faults(audit["nodes"]["n1"]["report"])


def test_ctrl_c_prints_what_has_arrived(cluster, tmp_path):
    replay(cluster, "n1")
    cluster.add("n2", HANG)
    command = [TFDOCTOR, *arguments(cluster, "n[1-2]", "--save", tmp_path, "--format", "json")]
    controller, terminal = pty.openpty()
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=terminal,
        env={**os.environ, "TERM": "xterm"},
        start_new_session=True,
        preexec_fn=with_usual_ctrl_c,
    ) as run:
        os.close(terminal)
        shown = b""
        while b"1 of 2 nodes done" not in shown:
            shown += os.read(controller, 4096)
        assert (tmp_path / "n1.json").exists()
        os.killpg(run.pid, signal.SIGINT)
        audit = json.loads(run.communicate()[0])
    os.close(controller)
    assert (run.returncode, audit["interrupted"]) == (130, True)
    assert audit["nodes"]["n1"]["state"] == "healthy"
    assert "interrupted" in audit["nodes"]["n2"]["reason"]


def test_hostfile_and_groups_name_the_nodes(cluster, tmp_path):
    replay(cluster, "n1 n2 n3 n4")
    write(tmp_path / "hosts", "# rack 1\r\nn1 slots=4\r\nn1\r\n\r\n@rack2\r\n")
    write(tmp_path / "groups.conf", "[Main]\ndefault: site\n[site]\nmap: echo n[3-4]\n")
    variables = {**os.environ, "CLUSTERSHELL_CFGDIR": str(tmp_path)}
    audit = report_of(*arguments(cluster, "n2", "--hostfile", tmp_path / "hosts"), env=variables)
    assert list(groups_of(audit)) == ["n[1-4]"]


def test_fanout_bounds_the_nodes_at_work(cluster, tmp_path):
    busy = tmp_path / "busy"
    replay(cluster, "n1 n2 n3", f"mkdir {busy} || exit; sleep 0.3; rmdir {busy}")
    audit = report_of(*arguments(cluster, "n[1-3]", "--fanout", 1))
    assert set(statuses(audit).values()) == {"ok"}


def test_a_fanout_beyond_the_limit_on_open_files_still_works(cluster):
    require("prlimit")
    command = arguments(cluster, "dead[1-40]", "--fanout", 500)
    audit = report_of(*command, prefix=["prlimit", "--nofile=80:80"])
    assert list(groups_of(audit)) == ["dead[1-40]"]


def test_a_snapshot_that_cannot_be_saved_does_not_cost_the_report(cluster, tmp_path):
    replay(cluster, "n1 n2")
    (tmp_path / "n1.json").mkdir()
    done = tfdoctor(*arguments(cluster, "n[1-2]", "--save", tmp_path))
    assert done.stdout.startswith("2 nodes: 2 healthy.")
    assert (done.returncode, "cannot write" in done.stderr) == (2, True)
    assert (tmp_path / "n2.json").is_file()


@pytest.mark.parametrize("options", ["-o Nonsense=1", "-l 'admin"])
def test_wrong_ssh_options_are_refused_once(cluster, options):
    given = f"{cluster.options} {options}"
    assert_refused(tfdoctor("audit", "--nodes", "n1", "--ssh-options", given), "--ssh-options")


@pytest.mark.heavy
def test_live_and_bench_run_tensorflow(cluster, python, tmp_path):
    cluster.add("n1", host=prefix_of(LAPTOP))
    more = ["--python", python, "--live", "--bench", "--seconds", 1, "--save", tmp_path]
    audit = report_of(*arguments(cluster, "n1", *more))
    report = audit["nodes"]["n1"]["report"]
    assert report["verdict"] == {"imports": True, "gpus": 0, "basis": "observed", "keras": True}
    assert report["benchmark"][0]["steps_per_second"] > 0
    assert report_of("audit", "--from", tmp_path) == audit


@pytest.mark.heavy
def test_a_real_cuda_build_on_nodes_that_differ(cluster):
    environment = shared_environment(f"tensorflow[and-cuda]=={NEWEST}")
    cluster.add("gpu1 gpu2", host=prefix_of(SERVER))
    cluster.add("gpu3", host=prefix_of(OLD_DRIVER))
    audit = report_of(*arguments(cluster, "gpu[1-3]", "--env", environment))
    states = {nodes: group["state"] for nodes, group in groups_of(audit).items()}
    assert states == {"gpu[1-2]": "healthy", "gpu3": "error"}
    assert faults(audit["nodes"]["gpu3"]["report"]) == ["driver-too-old"]
