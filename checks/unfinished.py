"""A fix that is running now, or that was killed before its end."""

from collections.abc import Iterator

from tfdoctor.core.model import Finding
from tfdoctor.core.remedies import Advice
from tfdoctor.core.snapshot import Snapshot
from tfdoctor.diagnosis.registry import check
from tfdoctor.knowledge.causes import finding
from tfdoctor.knowledge.facts.machine import on_windows

from ._shared import known


@check("fix-unfinished", needs=("python",))
def fix_unfinished(snapshot: Snapshot) -> Iterator[Finding]:
    python = known(snapshot.python, "Python")
    fix = python.unfinished_fix
    if fix is None:
        return
    if fix.is_running:
        yield finding(
            "fix-unfinished",
            "A fix is changing this environment right now",
            remedies=[Advice("wait until that fix has ended, then check again")],
            severity="warning",
            why="Until it ends, the environment may be partly changed.",
        )
    elif fix.has_changed_files:
        command = ("sh", f"{fix.folder}/undo.sh")
        if on_windows(snapshot):
            command = (python.executable, f"{fix.folder}\\undo.py")
        text = f"undo that fix: {' '.join(command)}"
        yield finding(
            "fix-unfinished", "", [f"kept in: {fix.folder}"], [Advice(text, commands=(command,))]
        )
    else:
        yield finding(
            "fix-unfinished",
            "An earlier fix was interrupted before it changed anything",
            remedies=[
                Advice(f"delete {fix.folder} to free its downloads; the next fix also deletes it")
            ],
            severity="info",
            why="It was killed while it downloaded, so there is nothing to undo.",
        )
