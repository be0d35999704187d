"""The HTML page, in a real browser."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support.cli import tfdoctor
from tests.support.clusters import (
    recorded,
    require,
    with_ecc_errors,
    with_hostile_text,
    write_snapshots,
)

HOSTILE_NAME = '"><img src=x onerror=alert(1)>'


@pytest.fixture(scope="module")
def browser():
    require("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = write_snapshots(
        tmp_path_factory.mktemp("page"),
        **{f"gpu{number}": recorded() for number in (1, 2, 10)},
        **{HOSTILE_NAME: with_hostile_text(recorded())},
        gpu3=with_ecc_errors(recorded()),
    )
    (folder / "gpu4.status").write_text('{"status": "unreachable", "reason": "No <b>route</b>"}')
    tfdoctor("audit", "--from", folder, "--format", "html", "--output", folder / "audit.html")
    return (folder / "audit.html").as_uri()


@pytest.fixture
def page(browser, address):
    page, requests, complaints = browser.new_page(), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.goto(address)
    yield page
    page.close()
    assert (requests, complaints) == ([address], [])


def cell(page, name):
    return page.locator("#grid").get_by_title(name, exact=True)


def test_the_grid_is_in_order_and_coloured_by_state(page):
    def colour(name):
        return cell(page, name).evaluate("cell => getComputedStyle(cell).backgroundColor")

    names = page.locator("#grid button").all_inner_texts()
    assert names == [HOSTILE_NAME, "gpu1", "gpu2", "gpu3", "gpu4", "gpu10"]
    assert colour("gpu1") == colour("gpu10")
    assert len({colour("gpu1"), colour("gpu3"), colour("gpu4")}) == 3


def test_a_node_opens_onto_its_findings(page):
    dialog = page.get_by_role("dialog")
    cell(page, "gpu3").click()
    assert "gpu3, with errors" in dialog.inner_text()
    assert "3 uncorrected ECC errors" in dialog.inner_text()
    page.keyboard.press("Escape")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert "No <b>route</b>" in dialog.inner_text()
    assert "ECC" not in dialog.inner_text()
    page.get_by_role("button", name="Close").click()
    assert dialog.is_hidden()


def test_the_legend_hides_a_state(page):
    page.get_by_role("checkbox", name="3 healthy").uncheck()
    assert (cell(page, "gpu1").is_visible(), cell(page, "gpu3").is_visible()) == (False, True)


def test_text_from_a_node_stays_text(page):
    cell(page, HOSTILE_NAME).click()
    assert "</template><img src=x" in page.get_by_role("dialog").inner_text()
    assert page.locator("img").count() == 0


def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
