import json
import os
import sys

import pytest

from tests.support.cli import ROOT, report_of, tfdoctor
from tests.support.environments import uv_pip
from tests.support.hosts import write
from tests.support.snapshots import CPU_LAPTOP

RETIRED = "campus-module-retired"
START = """
from tfdoctor.plugin import *
add_cause(Cause("mine", "environment", "warning", "A title", "A reason"))
"""


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    uv_pip(sys.prefix, "install", "--no-deps", "--target", site, ROOT / "examples" / "plugin")
    return site


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "snapshot.json"
    return CPU_LAPTOP.variables(LOADEDMODULES="gcc/12:cuda/11.2").save(path)


@pytest.fixture(scope="module")
def before(example, snapshot):
    return report_of("check", "--snapshot", snapshot, env=with_path(example))


def with_path(*folders, **variables):
    return os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))} | variables


def install_plugin(site, **modules):
    write(site / "own-1.0.dist-info/METADATA", "Name: own\nVersion: 1.0\n")
    write(site / "own-1.0.dist-info/entry_points.txt", "[tfdoctor.checks]\nown = own_checks\n")
    for name, source in ({"__init__": ""} | modules).items():
        write(site / "own_checks" / f"{name}.py", source)


def statuses(report):
    return {check["id"]: check["status"] for check in report["checks"]}


@pytest.mark.parametrize(
    ("modules", "status"),
    [("gcc/12:cuda/11.2", "failed"), ("cuda/12.5", "passed"), ("", "skipped")],
)
def test_the_example_runs_on_a_live_environment(example, modules, status):
    variables = with_path(example, LOADEDMODULES=modules)
    report = report_of("check", "--quick", "--python", sys.executable, env=variables)
    assert statuses(report)[RETIRED] == status


def test_the_example_reaches_the_plan_and_the_manual(example, snapshot):
    variables = with_path(example)
    plan = tfdoctor("fix", "--snapshot", snapshot, "--only", "campus", env=variables)
    assert "module swap cuda/11.2 cuda/12.5" in plan.stdout
    assert "next maintenance" in " ".join(tfdoctor("checks", RETIRED, env=variables).stdout.split())


@pytest.mark.parametrize(
    "source",
    [
        "import a_missing_package",
        "def (",
        "raise SystemExit(0)",
        START + "check('driver-too-old')(lambda snapshot: [])",
        START + "check('uncatalogued')(lambda snapshot: [])",
        START + "check('mine')(lambda snapshot: 1 / 0)",
        START + "check('mine')(lambda snapshot: ['text'])",
        START + "check('mine')(lambda snapshot: [finding('mine', evidence=[1])])",
        START + "check('mine')(lambda snapshot: [finding('mine', remedies=['text'])])",
        START + "check('mine')(lambda snapshot: [finding('mine', effect='unheard-of')])",
    ],
    ids=lambda source: source.splitlines()[-1],
)
def test_a_crashing_plugin_is_named_and_costs_no_other_check(
    example, snapshot, before, tmp_path, source
):
    sibling = START.replace("mine", "sound") + "check('sound')(lambda snapshot: [])"
    install_plugin(tmp_path, broken=source, sound=sibling)
    variables = with_path(tmp_path, example)
    done = tfdoctor("check", "--snapshot", snapshot, "--format", "json", env=variables)
    after = json.loads(done.stdout)
    [crashed] = [check for check in after["checks"] if check["status"] == "crashed"]
    assert "own_checks.broken" in crashed["reason"]
    assert (done.returncode, done.stderr) == (3, "")
    assert after["findings"] == before["findings"]
    assert statuses(after) == statuses(before) | {crashed["id"]: "crashed", "sound": "passed"}


def test_what_a_plugin_prints_stays_out_of_the_report(snapshot, tmp_path):
    install_plugin(tmp_path, loud=START + "print('a')\ncheck('mine')(lambda snapshot: print('b'))")
    done = tfdoctor("check", "--snapshot", snapshot, "--format", "json", env=with_path(tmp_path))
    assert statuses(json.loads(done.stdout))["mine"] == "passed"
    assert done.stderr == "a\nb\n"
