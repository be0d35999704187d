import re
import runpy

import pytest

from tests.support.cli import ROOT
from tfdoctor.cli.app import build_app, command_names

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_catalogue_of_findings_is_current():
    page = runpy.run_path(str(ROOT / "docs" / "findings_page.py"))["page"]()
    assert (ROOT / "docs" / "findings.md").read_text() == page


def test_the_picture_shows_todays_report():
    def words(drawing):
        return re.sub(r"<style>.*</style>|<[^>]*>|&#160;|\s", "", drawing, flags=re.DOTALL)

    drawn = runpy.run_path(str(ROOT / "docs" / "picture.py"))["picture"]()
    assert words((ROOT / "docs" / "diagnosis.svg").read_text()) == words(drawn)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_option_is_in_the_docs():
    from typer.main import get_command

    commands = get_command(build_app(command_names())).commands.values()
    options = {name for command in commands for each in command.params for name in each.opts}
    manual = "".join(page.read_text() for page in PAGES)
    assert [name for name in options if name.startswith("--") and name not in manual] == []
