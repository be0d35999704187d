"""Dependencies that are newer than any version that was tried with this TensorFlow."""

from collections.abc import Iterator
from dataclasses import replace

from tfdoctor.core.model import Finding
from tfdoctor.core.remedies import Advice, Install
from tfdoctor.core.snapshot import Snapshot
from tfdoctor.core.wording import LONGEST_QUOTE, listed
from tfdoctor.diagnosis.registry import check
from tfdoctor.knowledge.causes import finding
from tfdoctor.knowledge.facts.packages import intersect_specifiers
from tfdoctor.knowledge.facts.trials import trials_of
from tfdoctor.knowledge.facts.untried_versions import (
    loaded_suspects,
    traced_suspect,
    untried_packages,
)
from tfdoctor.knowledge.remedies.tensorflow import allowed_range

from ._companion_files import predicted
from ._dependencies import (
    UNLESS,
    is_known_incompatible,
    known_incompatibilities,
    replace_package,
)
from ._shared import any_build


@check("dependency-too-new", needs=("packages",), unless=UNLESS)
def dependency_too_new(snapshot: Snapshot) -> Iterator[Finding]:
    known_breaks = list(known_incompatibilities(snapshot, "dependency-too-new"))
    yield from known_breaks
    keras_error = snapshot.live and snapshot.live.keras_error
    is_foreseen = any("dense" in each.trials for each in predicted(snapshot))
    if (
        keras_error
        and not is_foreseen
        and (blamed := blame_untried(snapshot, keras_error[:LONGEST_QUOTE], guessing=False))
    ):
        yield replace(blamed, trials=("dense",)) if "dense" in trials_of(snapshot) else blamed
    build, untried = any_build(snapshot), untried_packages(snapshot)
    untried = [each for each in untried if not is_known_incompatible(snapshot, build, each.name)]
    if untried and snapshot.live is None:
        are = "is" if len(untried) == 1 else "are"
        yield finding(
            "dependency-too-new",
            f"{listed(map(str, untried))} {are} newer than any version that was tried with "
            f"{build.name}",
            [f"tried: {each.name} up to {each.newest_tried}" for each in untried],
            [Advice("run tfdoctor check without --quick, which tries the import")],
            severity="info",
        )


def blame_untried(snapshot: Snapshot, error: str, guessing: bool) -> Finding | None:
    """For an import that failed. With `guessing`, a package need not be in the traceback."""
    traced = traced_suspect(snapshot)
    suspects = [traced] if traced else loaded_suspects(snapshot) if guessing else []
    if not suspects:
        return None
    build, names = any_build(snapshot), " or ".join(map(str, suspects))
    only_keras = snapshot.live is not None and snapshot.live.imported
    what = f"The Keras of {build.name}" if only_keras else build.name
    others = tuple(
        each.name
        + intersect_specifiers(allowed_range(snapshot, each.name), f"<={each.newest_tried}")
        for each in untried_packages(snapshot)
        if each not in suspects
    )
    return finding(
        "dependency-too-new",
        f"{what} cannot import with {names}"
        if traced
        else f"{what} does not import, most likely because {names} is too new for it",
        [
            *(f"tried: {each.name} up to {each.newest_tried}" for each in suspects),
            f"error: {error}",
        ],
        [
            replace(remedy, other_suspects=others) if isinstance(remedy, Install) else remedy
            for each in suspects
            for remedy in replace_package(snapshot, build, each.name, f"<={each.newest_tried}")
        ],
        effect=None if only_keras else "import-fails",
    )
