"""Merges the remedies of all findings into one ordered plan."""

from collections.abc import Iterable, Iterator

from tfdoctor.core.model import Finding
from tfdoctor.core.remedies import Advice, NoSafeFix, Remedy
from tfdoctor.core.snapshot import Snapshot
from tfdoctor.fix.merging import drop_superseded, move_to_new_environment, validated
from tfdoctor.fix.package_steps import environment_change
from tfdoctor.fix.pending_remedies import Pending, causes_of
from tfdoctor.fix.plan import Actor, Command, Plan, Step
from tfdoctor.fix.variable_steps import variable_steps
from tfdoctor.knowledge.facts.machine import on_windows

UNFINISHED = "fix-unfinished"


def make_plan(snapshot: Snapshot, findings: Iterable[Finding]) -> Plan:
    faults = [finding for finding in findings if finding.reaches("warning")]
    python = snapshot.python.executable if snapshot.python else None
    for fault in faults:
        if fault.id == UNFINISHED:  # the other findings may only be its consequences
            return Plan(python, {fault.id: fault.summary}, _undo_steps(fault), on_windows(snapshot))
    wanted = [
        (fault.id, validated(snapshot, remedy)) for fault in faults for remedy in fault.remedies
    ]
    automatic = drop_superseded(snapshot, [pair for pair in wanted if not _is_manual(pair[1])])
    automatic = move_to_new_environment(snapshot, automatic)
    change = environment_change(snapshot, automatic)
    steps = [*change.steps, *variable_steps(snapshot, automatic)]
    taken = {remedy.text for _, remedy in automatic if not _is_manual(remedy)}
    manual = [(c, r) for c, r in (*wanted, *automatic) if _is_manual(r) and r.text not in taken]
    steps += sorted(_manual_steps(manual), key=lambda step: step.alternative)
    reasons = {fault.id: fault.summary for fault in faults}
    return Plan(python, reasons, tuple(steps), on_windows(snapshot), change.target)


def _is_manual(remedy: Remedy) -> bool:
    return remedy.alternative or isinstance(remedy, Advice | NoSafeFix)


def _undo_steps(unfinished: Finding) -> tuple[Step, ...]:
    advice = unfinished.remedies[0]
    if not (isinstance(advice, Advice) and advice.commands):
        return (Step(advice.text, (UNFINISHED,), "user"),)
    text = "undo that fix, then run tfdoctor fix again"
    return (Step(text, (UNFINISHED,), actions=tuple(map(Command, advice.commands))),)


def _manual_steps(manual: Pending[Remedy]) -> Iterator[Step]:
    for remedy in dict.fromkeys(remedy for _, remedy in manual):
        cures = causes_of([pair for pair in manual if pair[1] == remedy])
        if isinstance(remedy, Advice):
            commands = tuple(Command(words) for words in remedy.commands)
            yield Step(remedy.text, cures, remedy.actor, commands, remedy.alternative)
        else:
            actor: Actor = "nobody" if isinstance(remedy, NoSafeFix) else "user"
            yield Step(remedy.text, cures, actor, alternative=remedy.alternative)
