"""tfdoctor bench"""

import math
from pathlib import Path
from typing import Annotated

import typer

from tfdoctor.cli import options
from tfdoctor.errors import InputError


def command(
    python: options.Python = None,
    env: options.Env = None,
    trusted: options.TrustTarget = False,
    seconds: Annotated[
        float, typer.Option(metavar="N", min=1, max=3600, help="About how long, for each device.")
    ] = 20,
    baseline: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Compare with an earlier result of --format json."),
    ] = None,
    format_name: options.ReportFormat = "text",
    output: options.Output = None,
    only: options.Only = None,
    skip: options.Skip = None,
    fail_on: options.FailOn = "error",
    expect_gpu: options.ExpectGpu = False,
    timeout: options.Timeout = options.DEFAULT_TIMEOUT,
) -> None:
    """Train a small model on each GPU, or else on the CPU, and report how it went."""
    from tfdoctor.bench.local import run_benchmark
    from tfdoctor.bench.progress import progress_bar
    from tfdoctor.bench.results import load_baseline
    from tfdoctor.bench.summary import build_report
    from tfdoctor.files import check_writable
    from tfdoctor.output import emit_report
    from tfdoctor.selection import Selection
    from tfdoctor.target import find_target

    if math.isnan(seconds + timeout):
        raise InputError("--seconds and --timeout must be numbers")
    check_writable(output, baseline, python)
    selection = Selection.parse(only, skip)
    earlier = load_baseline(baseline) if baseline else ()
    target = find_target(python, env, trusted)
    with progress_bar() as on_progress:
        outcome = run_benchmark(target, seconds, timeout, on_progress)
    report = build_report(outcome, earlier, selection, expect_gpu)
    emit_report(report, format_name, output)
    raise typer.Exit(report.exit_status(fail_on))
