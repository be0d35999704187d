"""Packages in a folder on PYTHONPATH that shadow the environment's own copies."""

from tfdoctor.core.remedies import EditPath, Remedy
from tfdoctor.core.snapshot import Snapshot
from tfdoctor.knowledge.facts.build import installed_build, parent
from tfdoctor.knowledge.facts.machine import entries_naming
from tfdoctor.knowledge.facts.packages import installed
from tfdoctor.knowledge.matrix import load_matrix
from tfdoctor.knowledge.remedies import tensorflow


def change_package(
    snapshot: Snapshot, name: str, specifier: str, *, again: bool = False
) -> list[Remedy]:
    """Installing cures nothing while another copy comes first on the path."""
    build, folder = installed_build(snapshot), _folder_of(snapshot, name)
    is_outside_site = build is not None and folder != build.site
    if folder and is_outside_site and (drop := entries_naming(snapshot, "PYTHONPATH", folder)):
        text = f"remove {folder} from PYTHONPATH, where it hides the environment's {name}"
        return [EditPath(text, "PYTHONPATH", drop=drop)]
    return tensorflow.change_package(snapshot, name, specifier, again=again)


def namespace_hider(snapshot: Snapshot, module: str) -> str | None:
    """An unrelated file, such as google.py, that shadows the namespace of google.protobuf."""
    modules = snapshot.modules or {}
    file = None if modules.get(module) else modules.get(module.partition(".")[0])
    return file if file and entries_naming(snapshot, "PYTHONPATH", _import_folder(file)) else None


def _folder_of(snapshot: Snapshot, name: str) -> str | None:
    """The folder that the package is imported from, if another copy is installed elsewhere."""
    module = load_matrix().import_needs.get(name, "")
    file, first = (snapshot.modules or {}).get(module.partition(".")[0]), installed(snapshot, name)
    folder = _import_folder(file) if file else first.location if first else None
    copies = (each for each in snapshot.packages or () if each.name == name)
    return folder if any(each.location != folder for each in copies) else None


def _import_folder(file: str) -> str:
    return parent(parent(file)) if file.endswith("__init__.py") else parent(file)
