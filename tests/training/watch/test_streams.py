"""The program's open files are as without tfdoctor, and outlast it."""

import json
import os
import pty
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.cli import TFDOCTOR, faults
from tests.support.hosts import Host
from tests.support.processes import wait_until
from tests.training.watch.support import alone_and_watched

COMPLAINT = "libgomp: Thread creation failed"
DESCRIBES_ITS_FILES = """
import fcntl, os, stat
def describe(number):
    try:
        mode = os.fstat(number).st_mode
    except OSError:
        return None
    place = None if stat.S_ISFIFO(mode) else os.lseek(number, 0, os.SEEK_CUR)
    return number, stat.S_IFMT(mode), fcntl.fcntl(number, fcntl.F_GETFL), place
found = list(filter(None, map(describe, range(300))))
open("found", "w").write(repr(found))
"""


def watched(folder, script, *options):
    report = ["--format", "json", "-o", folder / "report.json"]
    return [TFDOCTOR, "run", *(options or report), "--", "sh", "-c", script]


def report_in(folder):
    return json.loads((folder / "report.json").read_text())


@pytest.mark.parametrize(
    "redirections",
    [">log 2>&1", "2>>log", "2>/dev/null", "2>&-", ">&-", "<&- >&- 2>&-", "3<show.py 10>log"],
)
def test_each_descriptor_is_of_the_same_kind_and_closed_ones_stay_closed(tmp_path, redirections):
    (tmp_path / "show.py").write_text(DESCRIBES_ITS_FILES)
    script = f"echo old >log; $RUN python show.py {redirections}; echo $?; cat found; rm found"
    alone, under_run = alone_and_watched(script, tmp_path)
    assert under_run == alone
    assert alone.startswith("0\n[")


def test_a_log_file_is_read_from_where_the_program_began(tmp_path):
    (tmp_path / "log").write_text("ModuleNotFoundError: No module named 'tensorflow'\n")
    with (tmp_path / "log").open("a") as log:
        subprocess.run(watched(tmp_path, f"echo {COMPLAINT} >&2; exit 1"), stderr=log)
    assert faults(report_in(tmp_path)) == ["thread-limit-reached"]


def test_our_own_words_in_a_log_file_are_not_read_as_the_programs(tmp_path):
    script = f"echo {COMPLAINT} >&2; until grep -q 'while the program runs' log; do sleep 1; done"
    with (tmp_path / "log").open("w") as log:
        subprocess.run(watched(tmp_path, script), stderr=log, cwd=tmp_path, timeout=120)
    in_file = report_in(tmp_path)["findings"]
    subprocess.run(watched(tmp_path, f"echo {COMPLAINT} >&2"), capture_output=True)
    assert in_file == report_in(tmp_path)["findings"] != []


def test_the_report_does_not_overwrite_a_log_in_which_the_program_moved_back(tmp_path):
    source = "import os; os.write(2, b'first line\\n'); os.fsync(2); os.lseek(2, 0, 0)"
    with (tmp_path / "log").open("w") as log:
        subprocess.run([TFDOCTOR, "run", sys.executable, "-c", source], stderr=log, check=True)
    assert (tmp_path / "log").read_text().startswith("first line\n\nThe program exited")


def test_an_error_of_another_program_in_a_shared_log_is_not_this_ones(tmp_path):
    with (tmp_path / "log").open("a") as log:
        pipes = {"stdin": subprocess.PIPE, "stderr": log}
        with (
            subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"], **pipes),
            subprocess.Popen(watched(tmp_path, "touch ready; cat"), cwd=tmp_path, **pipes),
        ):
            wait_until((tmp_path / "ready").exists)
            print(COMPLAINT, file=log, flush=True)
    (found,) = report_in(tmp_path)["findings"]
    assert found["severity"] == "info"
    assert "other programs write" in found["evidence"][-1]


def test_a_full_disk_costs_neither_the_status_nor_later_lines(tmp_path):
    job = "cat /dev/zero >disk/filler; yes | head -c 99999 >&2; rm disk/filler; echo saved >&2"
    script = f"""
        mkdir disk; mount -t tmpfs -o size=64k tmpfs disk
        {TFDOCTOR} run sh -c '{job}' 2>disk/log; echo $?; grep -o saved disk/log
        TMPDIR=disk {TFDOCTOR} run sh -c 'cat /dev/zero >disk/filler; exit 7' 2>disk/log; echo $?"""
    done = subprocess.run([*Host().prefix(), "sh", "-c", script], cwd=tmp_path, capture_output=True)
    assert done.stdout.split() == [b"0", b"saved", b"7"]


@pytest.mark.parametrize("opener", [os.pipe, pty.openpty], ids=["pipe", "terminal"])
def test_the_program_and_its_output_outlive_a_kill_of_tfdoctor(tmp_path, opener):
    ours, theirs = opener()
    script = "echo; read line; seq 30000 >&2; echo saved >&2"
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": theirs}
    variables = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(watched(tmp_path, script), env=variables, **options) as process:
        os.close(theirs)
        process.stdout.readline()
        assert list(tmp_path.glob("tfdoctor-*"))
        process.kill()
        process.wait()
        process.stdin.close()
        with open(ours) as stream:
            lines = [stream.readline().strip() for _ in range(30001)]
    assert lines == [*map(str, range(1, 30001)), "saved"]
    assert not list(tmp_path.glob("tfdoctor-*"))


def test_a_reader_that_leaves_ends_the_program_as_usual(tmp_path):
    script = '$RUN yes 2>&1 | head -1; echo "${PIPESTATUS[0]}"'
    assert alone_and_watched(script, tmp_path, timeout=120) == ["y\n141\n"] * 2


def test_a_pipe_ends_when_the_program_closes_it(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(watched(tmp_path, "echo all; exec >&-; read line"), **pipes) as process:
        assert process.stdout.readline() == b"all\n"
        wait_until(lambda: Path(f"/proc/{process.pid}/fd/1").readlink() == Path(os.devnull))
        assert (process.stdout.read(), process.poll()) == (b"", None)


@pytest.mark.parametrize("output", ["-", "/dev/stdout", ">(cat)"])
def test_the_stream_for_the_report_is_kept(output):
    line = f"{TFDOCTOR} run --format json -o {output} true"
    assert json.loads(subprocess.check_output(["bash", "-c", line]))["run"]["exit_status"] == 0
