"""A protobuf that cannot load TensorFlow's generated code."""

from collections.abc import Iterator

from tfdoctor.core.model import Finding
from tfdoctor.core.remedies import SetVariable
from tfdoctor.core.snapshot import Snapshot
from tfdoctor.core.versions import satisfies
from tfdoctor.diagnosis.registry import check
from tfdoctor.knowledge.causes import finding
from tfdoctor.knowledge.facts.packages import briefly
from tfdoctor.knowledge.remedies.tensorflow import allowed_range

from ._companion_files import predicted
from ._dependencies import (
    PROTOBUF_IMPLEMENTATION,
    UNLESS,
    copies_as_evidence,
    import_trial,
    known_incompatibilities,
    replace_package,
    version_in_use,
)
from ._shared import any_build


@check("protobuf-version-mismatch", needs=("packages",), unless=UNLESS)
def protobuf_version_mismatch(snapshot: Snapshot) -> Iterator[Finding]:
    build, trial = any_build(snapshot), import_trial(snapshot, "protobuf")
    version, allowed = version_in_use(snapshot, "protobuf"), allowed_range(snapshot, "protobuf")
    if version is None:
        return
    yield from predicted(snapshot, "protobuf-version-mismatch")
    error, fits = trial and trial.error, satisfies(version, allowed)
    if trial is None:
        yield from known_incompatibilities(snapshot, "protobuf-version-mismatch")
    elif error and fits and snapshot.variable(PROTOBUF_IMPLEMENTATION):
        yield finding(
            "environment-variable-invalid",
            f"{PROTOBUF_IMPLEMENTATION}={snapshot.variable(PROTOBUF_IMPLEMENTATION)} breaks "
            f"protobuf {version}",
            [f"error: {error}"],
            [SetVariable(f"unset {PROTOBUF_IMPLEMENTATION}", PROTOBUF_IMPLEMENTATION, None)],
            severity="error",
            effect="import-fails",
        )
    elif not fits and (error or not build.conda):  # conda patches its builds to suit its protobuf
        incompatible = any(known_incompatibilities(snapshot, "protobuf-version-mismatch"))
        fails = error or (incompatible and snapshot.variable(PROTOBUF_IMPLEMENTATION) != "python")
        evidence = copies_as_evidence(snapshot, "protobuf")
        if error:
            evidence.append(f"error: {error}".partition("\n")[0])
        yield finding(
            "protobuf-version-mismatch",
            f"{build.name} needs protobuf{briefly(allowed)}, but {version} is installed",
            evidence,
            replace_package(snapshot, build, "protobuf"),
            severity="error" if fails else "warning",
            effect="import-fails" if fails else None,
        )
