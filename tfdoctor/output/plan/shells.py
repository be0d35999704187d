"""Writes a plan's commands for the shell of the machine that the plan is for."""

from tfdoctor.fix.plan import Plan, Step
from tfdoctor.output.plan import powershell, sh


def commands(plan: Plan, step: Step) -> list[str]:
    if plan.for_windows:
        return [powershell.command_line(action) for action in step.actions]
    return [sh.command_line(action) for action in step.actions]


def lasting_lines(plan: Plan, step: Step) -> list[str]:
    return powershell.lasting_lines(step) if plan.for_windows else sh.lasting_lines(step)
