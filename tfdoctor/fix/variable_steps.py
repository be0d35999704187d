"""The steps that set variables. A list of entries is edited, so that the user's own stay in it."""

from collections.abc import Iterator
from dataclasses import asdict, replace

from tfdoctor.agent.transaction.variables import edited, entries_of
from tfdoctor.core.remedies import EditPath, NewEnvironment, Remedy, SetVariable
from tfdoctor.core.snapshot import Snapshot
from tfdoctor.fix.pending_remedies import Pending, of_kind, step_for
from tfdoctor.fix.plan import NEW_ENVIRONMENT, Command, Export, ListEdit, Step, Work
from tfdoctor.knowledge.facts.machine import on_windows, path_separator

_SEPARATORS = {"XLA_FLAGS": " ", "TF_XLA_FLAGS": " ", "LD_PRELOAD": ": ", "LD_LIBRARY_PATH": ":;"}


def variable_steps(snapshot: Snapshot, wanted: Pending[Remedy]) -> Iterator[Step]:
    changes = [(c, r) for c, r in wanted if isinstance(r, SetVariable | EditPath)]
    for name in dict.fromkeys(remedy.name for _, remedy in changes):
        ours = [(cause, remedy) for cause, remedy in changes if remedy.name == name]
        export = _export(snapshot, name, [remedy for _, remedy in ours])
        step = step_for(ours, Work((export,)))
        if not on_windows(snapshot):  # Windows keeps permanent variables in the registry
            step = _made_permanent(snapshot, step, export, bool(of_kind(wanted, NewEnvironment)))
        yield step


def _export(snapshot: Snapshot, name: str, remedies: list[SetVariable | EditPath]) -> Export:
    values = [remedy.value for remedy in remedies if isinstance(remedy, SetVariable)]
    is_path = len(values) < len(remedies)
    if name not in _SEPARATORS and not is_path:
        return Export(name, values[-1])
    separators = _SEPARATORS.get(name, path_separator(snapshot))
    old = entries_of(snapshot.variable(name), separators)
    prepend: list[str] = []
    append: list[str] = []
    drop: list[str] = []
    for remedy in remedies:
        if isinstance(remedy, EditPath):
            prepend[:0] = remedy.prepend
            drop += remedy.drop
            continue
        new = entries_of(remedy.value, separators)
        added = prepend if name == "LD_LIBRARY_PATH" else append
        added += [entry for entry in new if entry not in old]
        drop += [entry for entry in old if entry not in new]
    edit = ListEdit(separators, *(tuple(dict.fromkeys(each)) for each in (prepend, append, drop)))
    return Export(name, edited(snapshot.variable(name), asdict(edit)), edit)


def _made_permanent(
    snapshot: Snapshot, step: Step, export: Export, is_new_environment: bool
) -> Step:
    python, conda = snapshot.python, snapshot.conda
    if is_new_environment:
        return replace(step, profile=f"{NEW_ENVIRONMENT}/bin/activate")
    if conda and python and "conda" in python.tools and export.value and not export.edit:
        words = ("conda", "env", "config", "vars", "set", "--prefix", conda.prefix)
        return replace(step, to_keep=(Command((*words, f"{export.name}={export.value}")),))
    if conda and not conda.pixi_manifest:
        folder = f"{conda.prefix}/etc/conda/activate.d"
        make = Command(("mkdir", "-p", folder))
        return replace(step, to_keep=(make,), profile=f"{folder}/tfdoctor.sh")
    if python and python.is_venv and python.writable:
        return replace(step, profile=f"{python.prefix}/bin/activate")
    return replace(step, profile="~/.profile")
