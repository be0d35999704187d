"""--exec: the probe goes through a command, such as one that enters a container."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from tests.support.cli import assert_refused, faults, report_of, tfdoctor
from tests.support.clusters import statuses
from tests.support.hosts import A100, SERVER, Host, write

FAULTY = Host((A100, replace(A100, remap_failed=True)))


def into(host):
    return ["--exec", shlex.join(host.prefix()), "--python", sys.executable]


def test_check_and_snapshot_see_what_the_command_shows():
    done = tfdoctor("check", "--quick", *into(FAULTY))
    assert (done.returncode, "failed to remap" in done.stdout) == (1, True)
    assert "tfdoctor fix" not in done.stdout
    snapshot = json.loads(tfdoctor("snapshot", "--quick", *into(SERVER)).stdout)
    assert len(snapshot["nvml"]["devices"]) == 2


def test_an_audit_reaches_the_nodes_that_the_command_names_and_saves_over_the_last(tmp_path):
    def pod(name, host):
        write(tmp_path / f"pod {name}", f'exec {shlex.join(host.prefix())} "$@"')

    command = ["audit", "--nodes", "p[1-3]", "--exec", f"sh '{tmp_path}/pod {{node}}'"]
    command += ["--python", sys.executable, "--scope", "host", "--save", tmp_path / "saved"]
    pod("p1", SERVER)
    pod("p2", FAULTY)
    audit = report_of(*command)
    assert statuses(audit) == {"p1": "ok", "p2": "ok", "p3": "failed"}
    assert faults(audit["nodes"]["p2"]["report"]) == ["gpu-hardware-fault"]
    assert audit["nodes"]["p3"]["reason"].startswith("--exec did not run the probe")

    pod("p2", SERVER)
    (change,) = report_of(*command, "--since", tmp_path / "saved")["changes"]
    assert (change["kind"], change["nodes"]) == ("mended", "p2")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["check", "--exec", " "], "--exec needs a command"),
        (["check", "--exec", "env 'a"], "No closing quotation"),
        (["check", "--exec", "no-such-runtime run"], "no-such-runtime: no such program"),
        (["check", "--exec", "env", "--env", "tf"], "--env does not go with --exec"),
        (["check", "--exec", "env", "--snapshot", "a.json"], "does not go with --snapshot"),
        (["check", "--exec", "env", "--python", "absent"], "No such file"),
        (["check", "--exec", "sh -c '\"$@\" </dev/null' sh"], "must pass on its standard input"),
        (["snapshot", "--exec", "env", "--script"], "does not go with --script"),
        (["audit", "--exec", "env", "--from", "."], "--exec does not go with --from"),
        (["audit", "--exec", "env {node}", "--slurm"], "--slurm does not go with {node}"),
    ],
)
def test_wrong_usage(arguments, words):
    assert_refused(tfdoctor(*arguments), words)


@pytest.mark.heavy
def test_a_real_apptainer(tmp_path):
    """The image holds this machine's Python 3. With --nv, Apptainer brings in the driver."""
    if not shutil.which("apptainer") or os.geteuid():
        pytest.skip("this needs root and apptainer, which conda-forge has")
    python, tree = os.path.realpath("/usr/bin/python3"), tmp_path / "tree"
    library = f"/usr/lib/{os.path.basename(python)}"
    binaries = f"{python} /bin/sh {library}/lib-dynload/*.so"
    needed = f"$(ldd {binaries} | grep -o '[[:space:]]/[^ ]*' | sort -u)"
    needed += " $(ls /lib/*/libdl.so.2)"
    script = f"""
        mkdir {tree}; cp -rL --parents {library} /usr/bin/python3 /bin/sh {needed} {tree}
        apptainer --quiet build --sandbox {tmp_path}/image {tree}
    """
    subprocess.run(["sh", "-ec", script], check=True)

    def found(flags):
        command = ["check", "--quick", "--exec", f"apptainer exec -u {flags} {tmp_path}/image"]
        return report_of(*command, prefix=FAULTY.prefix())

    assert sorted(faults(found("--nv"))) == ["gpu-hardware-fault", "tensorflow-not-installed"]
    without = {each["id"]: each for each in found("")["findings"]}
    assert "--nv" in without["driver-library-not-visible"]["remedies"][0]["text"]
