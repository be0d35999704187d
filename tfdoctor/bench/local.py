"""Runs the benchmark in an interpreter on this machine."""

import subprocess
import tempfile
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from tfdoctor.bench.results import Outcome, parse_output
from tfdoctor.bench.script import benchmark_script
from tfdoctor.bench.target.main import PROGRESS
from tfdoctor.errors import InputError
from tfdoctor.target import Target, not_working


def run_benchmark(
    target: Target, seconds: float, timeout: float, on_progress: Callable[[float, str], None]
) -> Outcome:
    python = target.python
    with tempfile.TemporaryFile() as script, tempfile.TemporaryFile() as answer:
        script.write(benchmark_script(seconds, timeout, progress=True).encode())
        script.seek(0)
        try:
            process = subprocess.Popen(
                [python, "-"],
                stdin=script,
                stdout=answer,
                stderr=subprocess.PIPE,
                env=target.variables,
                start_new_session=True,  # so that Ctrl-C reaches it once, through us
            )
        except OSError as error:
            raise InputError(f"cannot run {python}: {error.strerror}") from error
        last_words = _follow(process, on_progress)
        answer.seek(0)
        outcome = parse_output(answer.read().decode("utf-8", "replace"))
    if outcome is None:
        raise not_working(target, last_words, f"no result and exit status {process.returncode}")
    return outcome


def _follow(process: subprocess.Popen[bytes], on_progress: Callable[[float, str], None]) -> str:
    """Gives the last lines of standard error that were not progress."""
    last_lines: deque[str] = deque(maxlen=100)
    with process:
        try:
            for data in process.stderr or ():
                line = data.decode("utf-8", "replace").strip()
                if line.startswith(PROGRESS):
                    done, _, step = line.removeprefix(PROGRESS).partition(" ")
                    with suppress(ValueError):
                        on_progress(float(done), step)
                elif line:
                    last_lines.append(line[:300])
        except BaseException:
            process.terminate()
            raise
    return "\n".join(last_lines)
