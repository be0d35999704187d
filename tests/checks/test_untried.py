"""Packages that are newer than any that was tried."""

import pytest

from tests.support.snapshots import CPU_LAPTOP

TWO_UNTRIED = CPU_LAPTOP.package("wrapt", "99.0").package("gast", "99.0").package("wheel", "0.999")


def failed(error="AttributeError: gone", **live):
    run = {"state": "failed", "step": "import", "error": error}
    return TWO_UNTRIED.set(live={"run": run, "loaded": ["gast", "wrapt"], **live})


def taken_back(recorded):
    (found,) = recorded.report().findings
    wanted = [text for remedy in found.remedies for text in getattr(remedy, "requirements", ())]
    return found.id, [text.partition(">")[0] for text in wanted]


def test_quick_names_those_that_tensorflow_imports_in_a_note():
    report = TWO_UNTRIED.report()
    (note,) = report.findings
    assert (note.id, note.severity, report.verdict.imports) == ("dependency-too-new", "info", True)
    assert note.summary.startswith("gast 99.0 and wrapt 99.0 are newer")


def test_an_import_that_works_clears_them():
    live = {"imported": True, "gpus": 0, "run": {"state": "ok", "step": "list"}}
    assert TWO_UNTRIED.set(live=live).report().findings == ()


def test_a_known_break_is_an_error():
    report = CPU_LAPTOP.package("numpy", "2.6.0").report()
    assert [(f.id, f.severity) for f in report.findings] == [("dependency-too-new", "error")]
    assert report.verdict.imports is False


@pytest.mark.parametrize(
    ("live", "guilty"),
    [
        ({"involved": ["tensorflow-cpu", "wrapt", "gast"]}, ["wrapt"]),
        ({"loaded": ["gast", "numpy"]}, ["gast"]),
        ({}, ["gast", "wrapt"]),
    ],
)
def test_a_failed_import_blames_the_nearest_suspect(live, guilty):
    assert taken_back(failed(**live)) == ("dependency-too-new", guilty)


@pytest.mark.parametrize(
    "recorded", [failed(loaded=["numpy"]), failed("SyntaxError: invalid syntax")]
)
def test_a_failure_that_they_cannot_have_caused_is_not_theirs(recorded):
    assert taken_back(recorded) == ("import-failed", [])


def test_a_record_of_another_version_than_the_files_is_a_warning():
    stale = CPU_LAPTOP.package("numpy", "1.24.4").set(trials__numpy={"version": "2.1.3"})
    assert (stale.faults(), stale.report().verdict.imports) == (["dependency-conflict"], True)
    assert stale.set(modules__numpy="/elsewhere/numpy/__init__.py").faults() == []
