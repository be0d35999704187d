import re
import runpy

import pytest

from tests.support.cli import ROOT
from tfdoctor.cli.app import build_app, command_names

RENEW = runpy.run_path(str(ROOT / "docs" / "renew.py"))
PAGES = RENEW["PAGES"]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@each_page
def test_generated_text_is_current(page):
    assert page.read_text() == RENEW["renewed"](page), "run: python docs/renew.py"


@each_page
def test_every_comment_that_asks_for_renewal_has_an_example(page):
    text = page.read_text()
    assert len(re.findall(r"(?m)^<!-- *renew", text)) == len(RENEW["EXAMPLE"].findall(text))


def test_only_a_marked_example_is_renewed():
    example = "```console\n$ tfdoctor matrix 2.21\nold\n```\n"
    marked = "<!-- renew 1:1 -->\n" + example
    renewed = marked.replace("old", "TensorFlow 2.21.0\n...")
    assert RENEW["with_examples_renewed"](example + marked + example) == example + renewed + example


def test_an_example_that_fails_is_not_written_into_a_page():
    with pytest.raises(SystemExit, match=r"absent\.log"):
        RENEW["output_of"]("explain absent.log")


@pytest.mark.parametrize(
    ("parts", "shown"),
    [
        ("", "a\n\nb\nc\n\nd\n"),
        ("1 2 3", "a\n\nb\nc\n\nd\n"),
        ("1 3", "a\n...\nd\n"),
        ("3", "...\nd\n"),
        ("1 2:1", "a\n\nb\n...\n"),
    ],
)
def test_an_example_shows_where_it_was_shortened(parts, shown):
    assert RENEW["shortened"]("a\n\nb\nc\n\nd\n", parts.split()) == shown


@each_page
def test_links_lead_to_files(page):
    """The site has no page for a folder."""
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).is_file()] == []


@each_page
def test_paths_in_the_text_exist(page):
    folders = "tfdoctor|checks|tests|docs|examples|scripts|benchmarks|launcher"
    paths = re.findall(rf"(?<![\w/.-])(?:{folders})/[\w/.*-]*\w", page.read_text())
    assert [path for path in paths if not any(ROOT.glob(path))] == []


def test_every_option_is_in_the_docs():
    from typer.main import get_command

    commands = get_command(build_app(command_names())).commands.values()
    options = {name for command in commands for each in command.params for name in each.opts}
    manual = "".join(page.read_text() for page in PAGES)
    assert [name for name in options if name.startswith("--") and name not in manual] == []
