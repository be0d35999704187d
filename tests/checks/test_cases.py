from importlib import import_module
from pathlib import Path

import pytest

from tests.support import snapshots
from tfdoctor.diagnosis.registry import load_checks

TABLES = sorted(path.stem for path in Path(__file__).parent.glob("cases*.py"))
CASES = [case for name in TABLES for case in import_module(f"tests.checks.{name}").CASES]
each_case = pytest.mark.parametrize("case", CASES, ids=[case.id for case in CASES])
# Their cases are in test_windows.py and test_without_cuda.py.
OTHER_PLATFORMS = ("windows", "apple", "rocm")


@each_case
def test_it_fires_as_the_one_cause(case):
    report = case.fires.report()
    (found,) = [finding for finding in report.findings if finding.id == case.id]
    assert found.severity == case.severity
    assert case.says in "\n".join((found.summary, *found.evidence))
    assert found.remedies[0].kind == case.remedy
    assert case.fires.faults() == ([] if case.severity == "info" else [case.id])
    assert report.exit_status() == (case.severity == "error")


@each_case
def test_its_near_miss_is_examined_and_passes(case):
    report = case.near_miss.report()
    assert case.id not in [finding.id for finding in report.findings]
    assert {check.id: check.status for check in report.checks}[case.id] == "passed"
    assert case.near_miss.faults() == []


def test_every_check_has_a_case():
    checks = load_checks().checks.values()
    ours = {check.id for check in checks if not check.run.__module__.endswith(OTHER_PLATFORMS)}
    assert ours - {case.id for case in CASES} == set()


@pytest.mark.parametrize("name", ["HEALTHY", "CPU_LAPTOP", "CONDA_LAPTOP"])
def test_a_healthy_machine_has_no_finding_at_all(name):
    assert getattr(snapshots, name).report().findings == ()
