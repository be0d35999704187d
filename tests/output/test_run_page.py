"""The budget of a watched run: as text, and as a page in a real browser."""

import pytest

from tests.output.test_audit_page import browser  # noqa: F401
from tests.support.cli import tfdoctor
from tfdoctor.core.model import Report
from tfdoctor.knowledge.causes import finding
from tfdoctor.output import run_page
from tfdoctor.output.budget import budget_rows
from tfdoctor.training.watch.budget import Budget, fitted
from tfdoctor.training.watch.timeline import Sample

BUDGET = Budget(fitted({"startup": 10, "input": 60, "compute": 20}, 100), gpu_utilisation=0.12)
HOSTILE = "<img src=x onerror=alert(1)>.py:3"


def test_the_bars_follow_each_other_and_span_the_run():
    assert budget_rows(BUDGET, 60, "#") == [
        ("start-up", "##..................  10%   10.0 s"),
        ("input wait", "..############......  60%   60.0 s"),
        ("compute", "..............####..  20%   20.0 s"),
        ("other time", "..................##  10%   10.0 s"),
        ("GPU busy", "12% on average, counting all users of the card"),
    ]


@pytest.mark.parametrize("width", [360, 1200])
def test_the_page_draws_the_shares_and_asks_for_nothing(browser, tmp_path, width):  # noqa: F811
    report = Report("It ended.", findings=(finding("input-bound", location=HOSTILE),))
    samples = [Sample(second, second << 20, 4, 1, gpu_utilisation=12) for second in range(100)]
    path = tmp_path / "run.html"
    path.write_text(run_page.render(report, BUDGET, samples))
    page, requests = browser.new_page(viewport={"width": width, "height": 800}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    whole, part = (page.locator(each).bounding_box()["width"] for each in ("#bar", "#bar .input"))
    assert part / whole == pytest.approx(0.6, abs=0.01)
    assert page.locator("figure svg").count() == 3
    assert HOSTILE in page.inner_text("body") and "busy 12%" in page.inner_text("body")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert requests == [path.as_uri()]


def test_a_program_that_cannot_be_hooked_still_gets_a_page(tmp_path):
    done = tfdoctor("run", "--format", "html", "-o", tmp_path / "run.html", "--", "true")
    assert done.returncode == 0
    assert 'class="other" style="width:100.00%"' in (tmp_path / "run.html").read_text()
