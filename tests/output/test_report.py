from html.parser import HTMLParser

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tfdoctor.core.model import CheckResult, Report
from tfdoctor.core.remedies import Advice
from tfdoctor.knowledge.causes import finding
from tfdoctor.output.rendering import render

MARKUP = st.lists(
    st.sampled_from([*"`*_<>[]()!|\\&#~$@:-.= \n", "a", "1", "<b>", "&lt;", "www.", "```", "\x1b"])
).map(lambda pieces: "".join(pieces))


@pytest.fixture(autouse=True)
def _alice_on_gpu17(monkeypatch):
    monkeypatch.setenv("HOME", "/nfs/staff/a.smith")
    monkeypatch.setenv("LOGNAME", "alice")
    monkeypatch.setattr("platform.node", lambda: "gpu17.hpc.example.edu")


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        if tag != "code":
            self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def report_with(text):
    fault = finding("import-failed", f"x {text}", [f"output: {text}", f"X {text}"], [Advice(text)])
    return Report(
        f"It {text}", None, (fault,), (CheckResult("a", "crashed", text),), (("Python", text),)
    )


def page(report, format_name):
    document = render(report, format_name)
    return Page(
        MarkdownIt().enable("strikethrough").render(document)
        if format_name == "markdown"
        else document
    )


@pytest.mark.parametrize("format_name", ["markdown", "html"])
@settings(max_examples=40)
@given(text=MARKUP)
@example(text="<script>alert(1)</script> ![a](b) `a`,`b` **c**")
def test_outside_text_stays_text(format_name, text):
    assert page(report_with(text), format_name).tags == page(report_with("x"), format_name).tags


@pytest.mark.parametrize("format_name", ["markdown", "html"])
def test_awkward_text_reads_as_it_was_written(format_name):
    text = r"numpy<2,>=1.23 D:\env\_a_\*.dll a|b &lt; tensorflow[and-cuda] it`s"
    assert page(report_with(text), format_name).text.count(text) == 7


def test_a_call_keeps_its_closing_bracket():
    page = render(report_with('use tf.device("/CPU:0"), (as in a/b).'), "markdown")
    assert 'use `tf.device("/CPU:0")`, (as in `a/b`).' in page


def test_mentions_and_links_are_kept_in_code_spans():
    assert "`@team` `#12` `www.a.org`" in render(report_with("@team #12 www.a.org"), "markdown")


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        ("/nfs/staff/a.smith/env/bin/python", "~/env/bin/python"),
        ("PATH=/home/bob/bin:/root/bin:/scratch/bob/lib", "PATH=~/bin:~/bin:/scratch/<user>/lib"),
        ("/gpfs/fs1/home/carol/x and /Users/dave", "~/x and ~"),
        (r"C:\Users\Erin van Dam\miniconda3\python.exe", r"~\miniconda3\python.exe"),
        (r"'c:\\users\\frank\\a.dll' /mnt/c/Users/Grace/b", r"'~\\a.dll' ~/b"),
        ("/tmp/pytest-of-alice/alice_env, by Alice", "/tmp/pytest-of-<user>/<user>_env, by <user>"),
        ("alice@gpu17 is gpu17.hpc.example.edu", "<user>@<host> is <host>"),
        ("hostname: node042 at /var/node042", "hostname: <host> at /var/<host>"),
        ("/home/will/a will load /data/will/b", "~/a will load /data/<user>/b"),
        ("/home/nvidia/lib/nvidia/cudnn", "~/lib/nvidia/cudnn"),
        ("/global/homes/b/bob/x /home/users/carol/x /home/CORP/dave/x", "~/x ~/x ~/x"),
        ("/afs/cern.ch/user/b/bob/x /u/carol/x /home/j/env", "~/x ~/x ~/env"),
        ("file:///home/bob/x -L/home/carol/x", "file:///home/<user>/x -L/home/<user>/x"),
        (r"\\wsl$\Debian\home\bob\x", r"\\wsl$\Debian\home\<user>\x"),
        (r"C:\Users\O'Brien\x /c/Users/Erin van Dam/x", r"~\x ~/x"),
        ("[/home/bob] /home/carol. /data/bob/carol", "[~] ~. /data/<user>/<user>"),
        ("/home/bob@corp.example/x /data/bob /data/a.smith", "~/x /data/<user> /data/<user>"),
        ("one\n/home/bob/x\nalice", r"one\n~/x\n<user>"),
        ("node042:12:34 [0] NCCL WARN", "<host>:12:34 [0] NCCL WARN"),
        ("bob@node7:~$ [carol@login2 src]$", "<user>@<host>:~$ [<user>@<host> src]$"),
        ("/opt/root/lib, malice and gpu170", "/opt/root/lib, malice and gpu170"),
    ],
)
def test_markdown_is_redacted_in_every_part(text, redacted):
    assert page(report_with(text), "markdown").text.count(redacted) == 7
