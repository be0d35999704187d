"""What the checks of TensorFlow's Python dependencies share."""

from collections.abc import Iterator

from tfdoctor.core.model import Finding
from tfdoctor.core.remedies import EditPath, Remedy, SetVariable
from tfdoctor.core.snapshot import Snapshot
from tfdoctor.core.snapshot.software import Trial
from tfdoctor.core.versions import is_version, satisfies
from tfdoctor.knowledge.causes import finding
from tfdoctor.knowledge.facts.build import Build
from tfdoctor.knowledge.facts.machine import entries_naming
from tfdoctor.knowledge.facts.packages import installed, intersect_specifiers
from tfdoctor.knowledge.matrix import load_matrix
from tfdoctor.knowledge.matrix.table import rows_for
from tfdoctor.knowledge.remedies.tensorflow import allowed_range

from ._hidden_packages import change_package
from ._shared import DAMAGED_INSTALL, any_build

UNLESS = (*DAMAGED_INSTALL, "python-version-unsupported", "foreign-packages-on-path")
PROTOBUF_IMPLEMENTATION = "PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION"


def import_trial(snapshot: Snapshot, name: str) -> Trial | None:
    trials = snapshot.trials
    return {"numpy": trials.numpy, "protobuf": trials.protobuf}.get(name) if trials else None


def version_in_use(snapshot: Snapshot, name: str) -> str | None:
    """Prefers the version that the module reports: a record is stale after an overwrite."""
    trial, package = import_trial(snapshot, name), installed(snapshot, name)
    versions = (trial and trial.version, package and package.version)
    return next((v for v in versions if isinstance(v, str) and is_version(v)), None)


def copies_as_evidence(snapshot: Snapshot, name: str) -> list[str]:
    copies = [package for package in snapshot.packages or () if package.name == name]
    labels = ["found", *["hides"] * len(copies)]
    return [
        f"{label}: {copy} in {copy.location}" for label, copy in zip(labels, copies, strict=False)
    ]


def is_known_incompatible(snapshot: Snapshot, build: Build, name: str) -> bool:
    limits = rows_for(build.version, load_matrix().limits)
    version = version_in_use(snapshot, name) or ""
    return any(row.package == name and not satisfies(version, row.needs) for row in limits)


def known_incompatibilities(snapshot: Snapshot, cause: str) -> Iterator[Finding]:
    """A finding for each of the matrix's `limits` with this cause that a package violates."""
    build = any_build(snapshot)
    for limit in rows_for(build.version, load_matrix().limits):
        version = version_in_use(snapshot, limit.package)
        if limit.cause == cause and version and not satisfies(version, limit.needs):
            yield finding(
                cause,
                f"{build.name} cannot import with {limit.package} {version}: {limit.because}",
                copies_as_evidence(snapshot, limit.package),
                replace_package(snapshot, build, limit.package),
                severity="error",
                effect="import-fails",
            )


def replace_package(snapshot: Snapshot, build: Build, name: str, bound: str = "") -> list[Remedy]:
    """If a copy outside the environment comes first on the path, removes that from the path."""
    package, python = installed(snapshot, name), snapshot.python
    allowed = intersect_specifiers(allowed_range(snapshot, name), bound)
    if package and python and package.location != build.site:
        if drop := entries_naming(snapshot, "PYTHONPATH", package.location):
            return [EditPath(f"remove {package.location} from PYTHONPATH", "PYTHONPATH", drop=drop)]
        if package.location == python.user_site and (python.is_venv or snapshot.conda):
            text = f"keep {package.location} out of this environment: set PYTHONNOUSERSITE"
            return [SetVariable(text, "PYTHONNOUSERSITE", "1")]
    return change_package(snapshot, name, allowed)
