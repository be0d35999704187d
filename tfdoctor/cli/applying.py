"""The conversation of `fix --apply`: show, ask, act, check again, and say where things stand."""

import shlex
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from tfdoctor.bundle import Depth
from tfdoctor.cli.examining import examine
from tfdoctor.diagnose import diagnose
from tfdoctor.errors import INTERRUPTED, InputError
from tfdoctor.fix import apply, text
from tfdoctor.fix.installers import NEW_ENVIRONMENT
from tfdoctor.fix.json import plan_data
from tfdoctor.fix.plan import Plan, Step
from tfdoctor.fix.planner import make_plan
from tfdoctor.model import Report, Severity
from tfdoctor.output import emit, emit_report, layout_for
from tfdoctor.selection import Selection
from tfdoctor.snapshot import Snapshot
from tfdoctor.target import Target, find_target
from tfdoctor.wording import listed, printable


@dataclass(frozen=True)
class Application:
    target: Target
    snapshot: Snapshot
    report: Report
    plan: Plan
    depth: Depth
    selection: Selection
    same_target: str  # the options that name it

    def run(self, yes: bool, format_name: str, output: Path | None, fail_on: Severity) -> int:
        """Only the second check's report goes to standard output."""
        emit(text.render(self.plan, layout_for(None, sys.stderr)), None, sys.stderr)
        snapshot, report, undo, stop = self.snapshot, self.report, None, None
        if apply.applicable(self.plan):
            if not (yes or _confirmed()):
                _say("Nothing was changed.")
                return report.exit_status(fail_on)
            undo = apply.write_undo(snapshot, self.plan)
            _say(f"To undo it: {_undo_command(undo)}")
            stop = apply.carry_out(self.plan, self._announce)
            if stop:
                self._say_where_it_stands(stop, undo)
            if stop and stop.interrupted:
                return INTERRUPTED
            moved = apply.makes_environment(self.plan) and not stop
            target = find_target(NEW_ENVIRONMENT, trusted=True) if moved else self.target
            try:
                snapshot = examine(target, self.depth, snapshot.expect_gpu)
            except KeyboardInterrupt:
                _say("\nThe second check was interrupted, so what is cured is unknown.")
                _say(f"To find out: run this command again. To undo: {_undo_command(undo)}")
                return INTERRUPTED
            report = diagnose(snapshot, self.selection)
        _say("")
        emit_report(self._outcome(snapshot, report, undo, stop), format_name, output)
        return max(report.exit_status(fail_on), int(stop is not None))

    def _announce(self, step: Step) -> None:
        _say(f"\nStep {self.plan.steps.index(step) + 1}: {printable(step.text)}")

    def _say_where_it_stands(self, stop: apply.Stop, undo: Path) -> None:
        number = self.plan.steps.index(stop.step) + 1
        done = [str(self.plan.steps.index(s) + 1) for s in apply.applicable(self.plan)]
        done = done[: done.index(str(number))]
        _say(f"\nStep {number} did not finish: {printable(stop.reason)}.")
        _say(f"It may be half done. Steps finished before it: {listed(done) or 'none'}.")
        _say(f"To go on: run this command again. To undo: {_undo_command(undo)}")

    def _outcome(
        self, snapshot: Snapshot, report: Report, undo: Path | None, stop: apply.Stop | None
    ) -> Report:
        left = [finding.id for finding in report.findings if finding.reaches("warning")]
        # A step that failed half way can turn its fault into another.
        unfinished = self.plan.steps[self.plan.steps.index(stop.step) :] if stop else ()
        open_still = {*left, *(cause for step in unfinished for cause in step.cures)}
        cured = [cause for cause in self.plan.reasons if cause not in open_still]
        rest = make_plan(snapshot, report.findings)
        facts = [("Cured", listed(cured) or "nothing"), ("Left", listed(left) or "nothing")]
        facts += [("Undo", _undo_command(undo))] if undo else []
        if undo and apply.makes_environment(self.plan):
            facts.append(("Use it", f"run your programs with {NEW_ENVIRONMENT}/bin/python"))
        next_step = report.next_step and report.next_step + self.same_target
        if rest.runnable and not apply.applicable(rest):
            script = f"tfdoctor fix --format sh{self.same_target}"
            next_step = f'Only your shell can set its variables: eval "$({script})"'
        summary = {
            "cured": cured,
            "left": left,
            "undo": undo and str(undo),
            "plan": plan_data(self.plan),
        }
        return replace(
            report, facts=(*report.facts, *facts), next_step=next_step, extra={"fix": summary}
        )


def _confirmed() -> bool:
    if not sys.stdin.isatty():
        raise InputError("there is no terminal to ask on: add --yes to apply this plan")
    print("\nCarry this out? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _undo_command(script: Path) -> str:
    return printable(shlex.join(["sh", str(script)]))


def _say(line: str) -> None:
    emit(line + "\n", None, sys.stderr)
