"""A NumPy that is incompatible with TensorFlow or with another compiled package."""

from collections.abc import Iterator

from tfdoctor.core.model import Effect, Finding
from tfdoctor.core.remedies import Remedy
from tfdoctor.core.snapshot import Snapshot
from tfdoctor.core.versions import numbers, overlap
from tfdoctor.diagnosis.registry import check
from tfdoctor.knowledge.causes import finding
from tfdoctor.knowledge.facts.imports import import_need
from tfdoctor.knowledge.facts.packages import installed, intersect_specifiers, requirements
from tfdoctor.knowledge.facts.pins import pins_of_others, tensorflow_and_its_requirements
from tfdoctor.knowledge.matrix import load_matrix
from tfdoctor.knowledge.remedies.tensorflow import allowed_range

from ._companion_files import predicted
from ._dependencies import (
    UNLESS,
    known_incompatibilities,
    replace_package,
    version_in_use,
)
from ._hidden_packages import change_package
from ._shared import any_build


@check("numpy-alias-removed", needs=("packages",), unless=UNLESS)
def numpy_alias_removed(snapshot: Snapshot) -> Iterator[Finding]:
    if numbers(version_in_use(snapshot, "numpy")) < (2,):  # from there on, the ABI fails first
        yield from known_incompatibilities(snapshot, "numpy-alias-removed")
    yield from predicted(snapshot, "numpy-alias-removed")


@check("numpy-abi-mismatch", needs=("packages",), unless=UNLESS)
def numpy_abi_mismatch(snapshot: Snapshot) -> Iterator[Finding]:
    found = list(abi_mismatches(snapshot))
    yield from found
    # The check of conflicts gives way to this one, but a warning does not explain these.
    if found and not any(each.reaches("error") for each in found):
        yield from predicted(snapshot, "dependency-conflict")


def abi_mismatches(snapshot: Snapshot) -> Iterator[Finding]:
    build, numpy = any_build(snapshot), version_in_use(snapshot, "numpy")
    incompatible = list(known_incompatibilities(snapshot, "numpy-abi-mismatch"))
    yield from incompatible
    if incompatible or numpy is None:
        return
    direct = requirements(snapshot, build.distribution) if build.distribution else {}
    for name, since in load_matrix().numpy2_since.items():
        package = installed(snapshot, name)
        if package is None:
            continue
        needs = requirements(snapshot, package).get("numpy", "")
        if numbers(numpy) >= (2,) and numbers(package.version) < numbers(since):
            summary = f"{package} was built for NumPy 1, and {numpy} is installed"
            remedies = replace_package(snapshot, build, name, f">={since}")
        elif numbers(numpy) < (2,) and not overlap(needs, "<2"):
            summary = f"{package} was built only for NumPy 2, and {numpy} is installed"
            remedies = _remedies_for_newer_numpy(snapshot, name, needs)
        else:
            continue
        is_required = name in direct
        user = f"{build.name}'s import" if is_required else "Keras, when it is given data"
        # Some releases import h5py only when they save a model.
        effect: Effect = "import-fails" if import_need(snapshot, build, name) else "import-may-fail"
        yield finding(
            "numpy-abi-mismatch",
            summary,
            [f"used by: {user}"],
            remedies,
            severity="error" if is_required else "warning",
            effect=effect if is_required else None,
        )


def _remedies_for_newer_numpy(snapshot: Snapshot, name: str, needs: str) -> list[Remedy]:
    """Upgrades NumPy. If another package forbids that, downgrades the package `name` instead."""
    allowed = allowed_range(snapshot, "numpy")
    others = pins_of_others(snapshot, "numpy", tensorflow_and_its_requirements(snapshot))
    if overlap(
        intersect_specifiers(allowed, *(pin for pin in others if overlap(pin, allowed))), needs
    ):
        return replace_package(snapshot, any_build(snapshot), "numpy", needs)
    older = change_package(snapshot, name, allowed_range(snapshot, name))
    return [*older, *change_package(snapshot, "numpy", allowed)]
