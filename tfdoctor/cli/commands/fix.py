"""tfdoctor fix"""

import sys
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tfdoctor.cli import options

if TYPE_CHECKING:
    from tfdoctor.target import Target

Format = Annotated[
    Literal["text", "sh", "powershell", "json"],
    typer.Option("--format", help="sh and powershell give a script."),
]
_HOW = "\nTo carry it out: tfdoctor fix --apply{0}\nFor a script:    tfdoctor fix --format sh{0}\n"
_HOW_ON_WINDOWS = (
    "\nThe commands are PowerShell's. For a script: tfdoctor fix --format powershell{0}\n"
)


def command(
    suggest: Annotated[
        bool, typer.Option("--suggest", help="Print the plan and change nothing (the default).")
    ] = False,
    apply: Annotated[
        bool, typer.Option("--apply", help="Carry the plan out, and go back if it fails.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="With --apply: do not ask.")] = False,
    python: options.Python = None,
    env: options.Env = None,
    trusted: options.TrustTarget = False,
    snapshot: options.SnapshotFile = None,
    quick: options.Quick = False,
    format_name: Format = "text",
    output: options.Output = None,
    only: options.Only = None,
    skip: options.Skip = None,
    fail_on: options.FailOn = "error",
    expect_gpu: options.ExpectGpu = False,
    timeout: options.Timeout = options.DEFAULT_TIMEOUT,
) -> None:
    """Print one ordered plan that cures what `check` finds, or carry it out.

    With --apply, the exit status is that of a second check.
    """
    from importlib import import_module

    from tfdoctor.cli.examining import choose_source, depth_for, examine, target_options
    from tfdoctor.errors import InputError, TfdoctorError
    from tfdoctor.files import check_writable
    from tfdoctor.output import emit, layout_for
    from tfdoctor.selection import Selection
    from tfdoctor.wording import printable

    if apply and (suggest or snapshot or format_name not in ("text", "json")):
        other = "--suggest" if suggest else "--snapshot" if snapshot else f"--format {format_name}"
        raise InputError(f"--apply changes a live environment, and does not go with {other}")
    check_writable(output, snapshot, python)
    selection = Selection.parse(only, skip)
    depth = depth_for(quick, selection, timeout)
    source = choose_source(python, env, snapshot, trusted)
    examined = examine(source, depth, expect_gpu)

    from tfdoctor.diagnose import diagnose
    from tfdoctor.fix import text
    from tfdoctor.fix.planner import make_plan

    report = diagnose(examined, selection)
    plan = make_plan(examined, report.findings)
    for crashed in (check for check in report.checks if check.status == "crashed"):
        if not plan.steps:
            raise TfdoctorError(f"there is no plan, because {crashed.id} failed: {crashed.reason}")
        warning = (
            f"tfdoctor: the plan may be incomplete, because {crashed.id} failed: {crashed.reason}"
        )
        emit(printable(warning) + "\n", None, sys.stderr)
    same_target = printable(target_options(python, env, None, expect_gpu, trusted))
    if plan.for_windows and (apply or format_name == "sh"):
        asked = "--apply" if apply else "--format sh"
        raise InputError(f"{asked} is not for Windows; use --format powershell --output fix.ps1")
    if apply:
        from tfdoctor.cli.applying import Application
        from tfdoctor.target import find_target

        def find_again() -> "Target":
            return find_target(python, env, trusted)

        application = Application(find_again, examined, report, plan, depth, selection, same_target)
        raise typer.Exit(application.run(yes, format_name, output, fail_on))
    if format_name != "text":
        emit(import_module(f"tfdoctor.fix.{format_name}").render(plan), output)
        return
    how = (_HOW_ON_WINDOWS if plan.for_windows else _HOW).format(same_target)
    emit(text.render(plan, layout_for(output)) + how * bool(plan.runnable and not snapshot), output)
