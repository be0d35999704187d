"""The hints under the time budget."""

import pytest

from tfdoctor.diagnosis.selection import Selection
from tfdoctor.knowledge.causes import finding
from tfdoctor.training.watch.budget import Budget, fitted
from tfdoctor.training.watch.gpus import GpuMonitor
from tfdoctor.training.watch.report import build_report
from tfdoctor.training.watch.watcher import Watcher


@pytest.mark.parametrize(("causes", "has_hint"), [([], True), (["input-bound"], False)])
def test_a_finding_that_is_skipped_does_not_mean_that_there_is_no_cure(
    tmp_path, monkeypatch, causes, has_hint
):
    watcher = Watcher(tmp_path, GpuMonitor())
    monkeypatch.setattr(watcher, "findings", lambda: tuple(map(finding, causes)))
    selection, budget = Selection.parse(None, ["input-bound"]), Budget(fitted({"input": 9}, 10))
    assert ("hint" in dict(build_report(watcher, selection, budget, []).facts)) == has_hint
