"""tfdoctor run"""

import re
import shutil
from typing import Annotated, Literal

import typer

from tfdoctor.cli.options import Only, Output, Skip
from tfdoctor.core.errors import InputError
from tfdoctor.core.files import check_writable
from tfdoctor.diagnosis.selection import Selection
from tfdoctor.training.watch.launch import watch
from tfdoctor.training.watch.options import Display, Options
from tfdoctor.training.watch.signals import exit_like

# Everything from the program's name on is the program's, with or without "--".
SETTINGS = {"context_settings": {"allow_interspersed_args": False}}


def command(
    program: Annotated[
        list[str] | None,
        typer.Argument(metavar="-- COMMAND...", help="The program and its arguments."),
    ] = None,
    format_name: Annotated[
        Literal["text", "json", "markdown", "html"],
        typer.Option("--format", help="The output format."),
    ] = "text",
    output: Output = None,
    only: Only = None,
    skip: Skip = None,
    expect_gpu: Annotated[
        bool,
        typer.Option("--expect-gpu", help="Do not excuse CUDA faults on a machine with no GPU."),
    ] = False,
    draw_every: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", min=1, help="Draw the chart this often during the run."),
    ] = None,
) -> None:
    """Watch a training program: where its time goes, why it is slow, and what leaks.

    The program runs unchanged, and its exit status is tfdoctor's: 127 if it is not found, and 126
    if it cannot be executed. The report goes to standard error or to --output.

    Example: tfdoctor run -- python train.py
    """
    if not program:
        raise InputError("name the program to watch, as in: tfdoctor run -- python train.py")
    named = [part for word in program for part in (word, *re.split(r"[\s=]", word))]
    check_writable(output, "-", shutil.which(program[0]), *named)

    def load_display() -> Display:
        from tfdoctor.output.watching import RunDisplay  # only after the program has started

        return RunDisplay(format_name, output)

    options = Options(output, Selection.parse(only, skip), expect_gpu, draw_every)
    exit_like(watch(program, options, load_display))
