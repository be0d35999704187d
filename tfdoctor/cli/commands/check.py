"""tfdoctor check"""

from dataclasses import replace
from typing import Annotated, Any, Literal

import typer
from typer.core import TyperCommand

from tfdoctor.cli import options

Format = Annotated[
    Literal["text", "json", "markdown", "nagios", "prometheus", "junit"],
    typer.Option("--format", help="The output format. nagios has Nagios' own exit status."),
]


class _Command(TyperCommand):
    """Wrong usage gives exit status 2, which Nagios would read as a critical fault of the node."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if "--format nagios" not in " ".join(args).replace("=", " "):
            return super().parse_args(ctx, args)
        from tfdoctor.cli.monitoring import failures_as_unknown

        with failures_as_unknown():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        if ctx.params["format_name"] != "nagios":
            return super().invoke(ctx)
        from tfdoctor.cli.monitoring import failures_as_unknown

        with failures_as_unknown():
            return super().invoke(ctx)


SETTINGS = {"cls": _Command}


def command(
    python: options.Python = None,
    env: options.Env = None,
    trusted: options.TrustTarget = False,
    snapshot: options.SnapshotFile = None,
    quick: options.Quick = False,
    format_name: Format = "text",
    output: options.Output = None,
    only: options.Only = None,
    skip: options.Skip = None,
    scope: options.Scope = None,
    policy_file: options.PolicyFile = None,
    fail_on: options.FailOn = "error",
    expect_gpu: options.ExpectGpu = False,
    timeout: options.Timeout = options.DEFAULT_TIMEOUT,
) -> None:
    """Say whether TensorFlow will import and see the GPUs, and if not, why.

    Exit status: 0 nothing at or above --fail-on, 1 something is, 2 wrong usage or unreadable
    input, 3 tfdoctor's own failure.
    """
    from tfdoctor.cli.examining import (
        choose_source,
        depth_for,
        examine_until_stopped,
        target_options,
    )
    from tfdoctor.errors import INTERRUPTED
    from tfdoctor.files import check_writable
    from tfdoctor.selection import Selection

    check_writable(output, snapshot, policy_file, python)
    selection = Selection.parse(only, skip)
    policy = None
    if policy_file:
        from tfdoctor.policy.reading import load_policy

        policy = load_policy(policy_file)
    depth = depth_for(quick, selection, timeout)
    source = choose_source(python, env, snapshot, trusted)
    examined = examine_until_stopped(source, depth, expect_gpu)

    from tfdoctor.diagnose import diagnose
    from tfdoctor.facts.completeness import was_interrupted
    from tfdoctor.output import emit, emit_report

    interrupted = snapshot is None and was_interrupted(examined)
    if interrupted and format_name in ("nagios", "prometheus", "junit"):
        raise KeyboardInterrupt  # a monitor would take half an examination for a clean one
    report = diagnose(examined, selection)
    if report.next_step:
        same_target = target_options(python, env, snapshot, expect_gpu, trusted)
        report = replace(report, next_step=report.next_step + same_target)
    if policy or scope:
        from tfdoctor.policy.applying import for_site

        report = for_site(report, examined, selection, policy, scope)
    if format_name == "junit":
        from tfdoctor.report import junit

        host = examined.host and examined.host.name
        emit(junit.render(report, host or "tfdoctor", fail_on), output)
    else:
        emit_report(report, format_name, output)
    if format_name == "nagios":
        from tfdoctor.report import nagios

        raise typer.Exit(nagios.state_of(report))
    raise typer.Exit(INTERRUPTED if interrupted else report.exit_status(fail_on))
