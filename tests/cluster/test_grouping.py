"""Judging and grouping, on saved snapshots."""

import json
import re
from xml.etree import ElementTree

import pytest

from tests.support.cli import assert_refused, faults, report_of, tfdoctor
from tests.support.clusters import (
    SAMPLES,
    groups_of,
    recorded,
    statuses,
    with_driver,
    with_ecc_errors,
    with_hostile_text,
    write_snapshots,
)
from tfdoctor.agent.bench.main import ANSWER


def audit_of(folder, *arguments):
    return report_of("audit", "--from", folder, *arguments)


def individual(number):
    """Like the others, in all but what is the node's own."""
    name = f"gpu{number:03}"
    snapshot = json.loads(json.dumps(recorded()).replace("/opt/envs/", f"/scratch/{name}/"))
    snapshot["host"] |= {"name": f"{name}.example.org", "memory": (64 + number) << 30}
    for gpu in snapshot["nvml"]["devices"]:
        gpu |= {"uuid": f"GPU-{number}{gpu['index']}", "temperature": 30 + number}
        gpu["memory_free"] -= number << 26
    return snapshot


@pytest.fixture
def mixed(tmp_path):
    write_snapshots(
        tmp_path,
        **{f"gpu{number:03}": individual(number) for number in (1, 2, 3, 10)},
        gpu004=with_driver(individual(4), "550.54.15"),
        gpu005=with_ecc_errors(individual(5), 3),
        gpu006=with_ecc_errors(individual(6), 70),
    )
    (tmp_path / "gpu007.status").write_text('{"status": "timeout", "reason": "no answer in 90 s"}')
    return tmp_path


def test_groups_come_largest_first_with_just_what_differs(mixed):
    groups = groups_of(audit_of(mixed))
    assert {nodes: list(group["differs"]) for nodes, group in groups.items()} == {
        "gpu[001-003,010]": [],
        "gpu[005-006]": ["findings"],
        "gpu007": ["status"],
        "gpu004": ["driver"],
    }
    assert [group["count"] for group in groups.values()] == [4, 2, 1, 1]


def test_the_text_gives_one_plan_for_a_group(mixed):
    done = tfdoctor("audit", "--from", mixed)
    text = " ".join(done.stdout.split())
    assert done.returncode == 1
    assert text.startswith("8 nodes: 2 with errors, 1 timed out and 5 healthy.")
    assert text.count("The plan for") == text.count("The plan for gpu[005-006]:") == 1
    assert "those of gpu005, and vary from node to node" in text
    assert "Driver 550.54.15, for CUDA up to 13.0 (usual: 580.65.06," in text
    assert text.count("cuSOLVER") == 1


def test_the_summary_names_a_healthy_node_that_differs(mixed):
    text = " ".join(tfdoctor("audit", "--from", mixed, "--nodes", "gpu[001-004]").stdout.split())
    assert text.startswith("4 nodes: 4 healthy. Of the healthy nodes, 1 differs from the rest.")
    assert "healthy but different gpu004 ==" in text


def test_hosts_are_not_described_by_tensorflows_verdict(mixed):
    assert "GPUs seen" not in tfdoctor("audit", "--from", mixed, "--scope", "host").stdout


def test_the_json_keeps_all_that_the_first_release_gave(mixed):
    def shape(value, path=""):
        if isinstance(value, dict):
            return {entry for key in value for entry in shape(value[key], f"{path}.{key}")}
        if isinstance(value, list):
            return {entry for item in value for entry in shape(item, f"{path}[]")}
        return {(path, type(value))}

    kept = json.loads((SAMPLES / "audit-0.1.0.json").read_text())
    audit = audit_of(mixed, "--nodes", "gpu[001-002,004-005,007]")
    assert shape(kept) <= shape(audit)
    assert (audit["schema"], statuses(audit)) == (kept["schema"], statuses(kept))
    assert list(groups_of(audit)) == list(groups_of(kept))


def test_a_node_report_is_that_of_check(mixed):
    alone = report_of("check", "--snapshot", mixed / "gpu005.json")
    assert audit_of(mixed)["nodes"]["gpu005"]["report"] == alone


def test_of_two_equal_groups_the_sound_one_is_the_measure(tmp_path):
    write_snapshots(tmp_path, a=with_ecc_errors(recorded()), b=recorded())
    groups = groups_of(audit_of(tmp_path))
    assert (groups["b"]["differs"], list(groups["a"]["differs"])) == ({}, ["findings"])


def test_a_plan_that_would_change_a_shared_environment_says_so(tmp_path):
    old = with_driver(recorded(), "470.57.02")
    old["driver"]["version"] = "11.4"
    write_snapshots(tmp_path / "all", n1=old, n2=old)
    write_snapshots(tmp_path / "one", n1=old, n2=recorded())
    assert "shared disk" in tfdoctor("audit", "--from", tmp_path / "one").stdout
    assert "shared disk" not in tfdoctor("audit", "--from", tmp_path / "all").stdout


def test_bad_files_cost_only_their_own_nodes(tmp_path):
    write_snapshots(
        tmp_path,
        **{"good": recorded(), "my laptop, [old]": recorded(), "bare": {"schema": 1}},
        late={**recorded(), "stopped": "deadline"},
        newer={"schema": 99},
        mistyped={"schema": 1, "host": 5},
    )
    (tmp_path / "empty.json").touch()
    (tmp_path / "binary.json").write_bytes(b"\x80\x81")
    (tmp_path / "lost.status").write_text("[]")
    (tmp_path / "notes.txt").write_text("not a node")
    audit = audit_of(tmp_path)
    assert {name: node["state"] for name, node in audit["nodes"].items()} == {
        **dict.fromkeys(["good", "my laptop, [old]"], "healthy"),
        **dict.fromkeys(["newer", "mistyped", "empty", "binary", "lost"], "failed"),
        "bare": "unknown",
        "late": "timeout",
    }
    assert "upgrade tfdoctor" in audit["nodes"]["newer"]["reason"]


def test_nodes_that_fail_alike_share_a_group(tmp_path):
    for name, host, cause in [
        ("n1", "n1", "No route to host"),
        ("n2", "10.0.0.2", "No route to host"),
        ("n3", "n3", "Connection refused"),
    ]:
        status = {"status": "unreachable", "reason": f"ssh: connect to {host} port 22: {cause}"}
        (tmp_path / f"{name}.status").write_text(json.dumps(status))
    assert list(groups_of(audit_of(tmp_path))) == ["n[1-2]", "n3"]


def test_the_old_snapshot_of_a_node_that_died_does_not_speak_for_it(mixed):
    (mixed / "gpu001.status").write_text('{"status": "unreachable", "reason": "No route to host"}')
    node = audit_of(mixed)["nodes"]["gpu001"]
    assert (node["status"], node["report"]) == ("unreachable", None)


def test_a_policy_and_fail_on_decide_the_exit_status(mixed, tmp_path_factory):
    policy = tmp_path_factory.mktemp("site") / "policy.yaml"
    policy.write_text(
        'require: {driver: ">=580"}\nseverity: {policy-driver: warning}\n'
        "ignore: {gpu-hardware-fault: new cards are on order}\n"
    )
    command = ["audit", "--from", mixed, "--nodes", "gpu[001-006]", "--policy", policy]
    done = tfdoctor(*command)
    assert (done.returncode, tfdoctor(*command, "--fail-on", "warning").returncode) == (0, 1)
    text = " ".join(done.stdout.split())
    assert "gpu-hardware-fault on gpu[005-006] is ignored by the policy: new cards" in text
    assert "warning[policy-driver]: The driver is 550.54.15" in text


def test_junit_has_a_suite_for_each_node(mixed):
    root = ElementTree.fromstring(tfdoctor("audit", "--from", mixed, "--format", "junit").stdout)
    counts = {suite.get("name"): (suite.get("failures"), suite.get("errors")) for suite in root}
    assert len(counts) == 8
    assert [counts[f"gpu00{n}"] for n in (1, 5, 7)] == [("0", "0"), ("1", "0"), ("0", "1")]
    cases = [(case.get("classname"), case.get("name")) for case in root.iter("testcase")]
    assert len(cases) == len(set(cases))


def test_text_from_a_node_stays_text(tmp_path):
    write_snapshots(tmp_path, **{"<b>\x1b[31m": with_hostile_text(recorded()), "n1": recorded()})
    text = tfdoctor("audit", "--from", tmp_path).stdout
    assert ("\x1b" in text, r"\x1b[2J" in text) == (False, True)
    root = ElementTree.fromstring(tfdoctor("audit", "--from", tmp_path, "--format", "junit").stdout)
    assert "<img src=x" in root.find(".//failure").get("message")


def benchmarked(folder, name, model, *rates, high=None):
    results = {
        f"GPU:{index}": {
            "device": f"GPU:{index}",
            "device_name": model,
            "steps_per_second": rate,
            "steps_per_second_high": high or rate * 1.05,
            "loss_before": 2.3,
            "loss_after": 0.4,
        }
        for index, rate in enumerate(rates)
    }
    first = {"run": {"state": "ok"}, "tensorflow": "2.22.0", "gpus": 2, "results": results}
    write_snapshots(folder, **{name: recorded()})
    (folder / f"{name}.bench").write_text(ANSWER + json.dumps({"first": first}))


def test_bench_flags_nodes_well_below_the_median_of_their_own_model(tmp_path):
    for name, rate in {"a1": 100, "a2": 104, "a3": 96, "a4": 85}.items():
        benchmarked(tmp_path, name, "A100", rate, rate)
    benchmarked(tmp_path, "one-slow-card", "A100", 100, 50)
    benchmarked(tmp_path, "noisy", "A100", 60, 60, high=110)
    for name in ("v1", "v2", "v3"):
        benchmarked(tmp_path, name, "V100", 40, 41)
    benchmarked(tmp_path, "t1", "T4", 20)
    benchmarked(tmp_path, "t2", "T4", 2)
    audit = audit_of(tmp_path)

    found = {name: faults(node["report"]) for name, node in audit["nodes"].items()}
    assert {name: ids for name, ids in found.items() if ids} == {
        "one-slow-card": ["slower-than-peers"]
    }
    assert audit["nodes"]["t2"]["report"]["checks"][-1]["status"] == "skipped"
    plan = groups_of(audit)["one-slow-card"]["plan"]
    assert plan["findings"][0]["summary"] == "GPU:1 trains at 55% of the median for A100"
    assert len(audit_of(tmp_path, "--skip", "slower-than-peers")["groups"]) == 1
    text = tfdoctor("audit", "--from", tmp_path).stdout
    assert re.search(r"Speed +40\S* steps/s to 41\S* steps/s on V100", text)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "name the nodes"),
        (["--nodes", "gpu[1-"], "is not a node set"),
        (["--from", "absent"], "cannot read the folder"),
        (["--from", "."], "holds no snapshot"),
        (["--from", ".", "--slurm"], "--slurm does not go with --from"),
        (["--from", ".", "--gres", "gpu:1"], "--gres needs --slurm"),
        (["--from", ".", "--timeout", "nan"], "must be a number"),
        (["--slurm"], "--slurm needs sinfo"),
        (["--nodes", "n1"], "cannot run ssh"),
    ],
)
def test_wrong_usage(tmp_path, arguments, words):
    assert_refused(tfdoctor("audit", *arguments, cwd=tmp_path, env={"PATH": str(tmp_path)}), words)
