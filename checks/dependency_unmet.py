"""Requirements of TensorFlow that are missing, shadowed, broken or of the wrong version."""

from collections.abc import Iterator

from tfdoctor.core.model import Effect, Finding
from tfdoctor.core.remedies import Advice, EditPath, SetVariable
from tfdoctor.core.snapshot import Snapshot
from tfdoctor.core.versions import overlap, satisfies
from tfdoctor.diagnosis.registry import check
from tfdoctor.knowledge.causes import finding
from tfdoctor.knowledge.facts.build import Build, parent
from tfdoctor.knowledge.facts.imports import import_need
from tfdoctor.knowledge.facts.machine import entries_naming
from tfdoctor.knowledge.facts.packages import briefly, dependants, installed, requirements
from tfdoctor.knowledge.facts.pairs import pairs_for
from tfdoctor.knowledge.facts.trials import KERAS_TRIALS, all_passed
from tfdoctor.knowledge.facts.untried_versions import (
    traced_suspect,
)
from tfdoctor.knowledge.matrix import load_matrix
from tfdoctor.knowledge.remedies.tensorflow import allowed_range

from ._companion_files import predicted
from ._dependencies import (
    PROTOBUF_IMPLEMENTATION,
    UNLESS,
    copies_as_evidence,
    import_trial,
    is_known_incompatible,
    known_incompatibilities,
    replace_package,
    version_in_use,
)
from ._hidden_packages import change_package, namespace_hider
from ._shared import any_build
from .versions import mismatched_wheels

_USE_DISTUTILS = "SETUPTOOLS_USE_DISTUTILS"


@check(
    "dependency-conflict",
    needs=("packages",),
    unless=("libstdcxx-too-old", "numpy-abi-mismatch", *UNLESS),
)
def dependency_conflict(snapshot: Snapshot) -> Iterator[Finding]:
    build, matrix = any_build(snapshot), load_matrix()
    if build.flavour == "cuda":
        yield from mismatched_wheels(snapshot, build)
    yield from known_incompatibilities(snapshot, "dependency-conflict")
    yield from predicted(snapshot, "dependency-conflict")
    yield from _unmet_indirect_requirements(snapshot, build)
    yield from _shadowed_by_scripts(snapshot, build)
    yield from _wrong_version_on_record(snapshot, build)
    for name, pin in (
        requirements(snapshot, build.distribution).items() if build.distribution else ()
    ):
        version, trial = version_in_use(snapshot, name), import_trial(snapshot, name)
        need = import_need(snapshot, build, name)
        module = need.module if need else matrix.import_needs.get(name, name)
        findable = (snapshot.modules or {}).get(module, "unknown" if version else None) is not None
        is_required = need is not None
        # Without Keras the import may pass, and tf.keras then fails.
        is_essential = is_required or (name == "keras" and not installed(snapshot, "tf-keras"))
        fits = version is None or satisfies(version, allowed_range(snapshot, name))
        effect: Effect | None = "import-fails" if is_required else None
        evidence = []
        # A conda build's metadata is the wheel's, and conda has pins of its own.
        if version and (hider := namespace_hider(snapshot, module)):
            summary = f"{hider} hides {name}, which {build.name} imports"
        elif not findable and (is_essential or not build.conda):
            state = "whose files are missing" if version else "which is not installed"
            summary = f"{build.name} requires {name}{pin}, {state}"
        elif need and version and not satisfies(version, need.versions):
            summary = f"{build.name} needs {name}{need.versions} to import, but has {version}"
            evidence = copies_as_evidence(snapshot, name)
        elif need and need.stands_in_for == "distutils" and _lacks_distutils_hook(snapshot):
            yield _distutils_switched_off(snapshot, build, name)
            continue
        elif (
            trial
            and trial.error
            and fits
            and not (name == "protobuf" and snapshot.variable(PROTOBUF_IMPLEMENTATION))
        ):
            summary, evidence = f"{name} {version} does not work", [f"error: {trial.error[:300]}"]
        elif (
            version
            and not satisfies(version, pin)
            and not build.conda
            and not _is_reported_by_another_check(snapshot, build, name)
        ):
            summary, effect = f"{build.name} requires {name}{pin}, but {version} is installed", None
            evidence = copies_as_evidence(snapshot, name)
            if note := _harmless_pin(snapshot, name, version, summary):
                yield note
                continue
        else:
            continue
        again = version is not None and fits and (effect is not None or not findable)
        yield finding(
            "dependency-conflict",
            summary,
            evidence,
            change_package(snapshot, name, pin, again=True)
            if again
            else replace_package(snapshot, build, name),
            severity="error" if effect or (is_essential and not findable) else "warning",
            effect=effect,
        )


def _harmless_pin(snapshot: Snapshot, name: str, version: str, summary: str) -> Finding | None:
    """To meet the pin would break another package, or would cure nothing."""
    allowed = allowed_range(snapshot, name)
    is_newer = not overlap(allowed, f">={version}")
    needs = [
        f"needed: {user} requires {name}{briefly(pin)}"
        for user, pin in dependants(snapshot, name)
        if is_newer and satisfies(version, pin) and not overlap(pin, allowed)
    ]
    works = all_passed(snapshot, KERAS_TRIALS)
    if not (needs or works):
        return None
    seen = ["seen: Keras trains, saves and loads all the same"] if works else []
    advice = "leave it as it is" if works else "leave it, if tfdoctor check says that Keras works"
    return finding(
        "dependency-conflict", summary, [*needs, *seen], [Advice(advice)], severity="info"
    )


def _lacks_distutils_hook(snapshot: Snapshot) -> bool:
    return snapshot.python is not None and snapshot.python.distutils_hook is False


def _distutils_switched_off(snapshot: Snapshot, build: Build, name: str) -> Finding:
    """setuptools turns its distutils on from a .pth file, unless the variable says otherwise."""
    value = snapshot.variable(_USE_DISTUTILS)
    if value in (None, "local"):
        cause, reason = "dependency-conflict", f"the start-up hook of {name} does not run"
        remedies = change_package(snapshot, name, allowed_range(snapshot, name), again=True)
    else:
        cause, reason = "environment-variable-invalid", f"{_USE_DISTUTILS}={value} switches it off"
        remedies = [SetVariable(f"unset {_USE_DISTUTILS}", _USE_DISTUTILS, None)]
    summary = f"{build.name} needs the distutils of {name} to import, but {reason}"
    return finding(cause, summary, [], remedies, severity="error", effect="import-fails")


def _unmet_indirect_requirements(snapshot: Snapshot, build: Build) -> Iterator[Finding]:
    """What TensorFlow's own requirements require, such as urllib3 for requests."""
    direct = requirements(snapshot, build.distribution) if build.distribution else {}
    for package in filter(None, (installed(snapshot, name) for name in direct)):
        is_required = import_need(snapshot, build, package.name) is not None
        if not (is_required or package.name == "keras") or package.installer == "conda":
            continue
        for name, pin in requirements(snapshot, package).items():
            version = version_in_use(snapshot, name)
            if name in direct or (version and satisfies(version, pin)) or name == "wheel":
                continue
            state = f"but {version} is installed" if version else "which is not installed"
            yield finding(
                "dependency-conflict",
                f"{package}, which {build.name} uses, requires {name}{briefly(pin)}, {state}",
                [],
                change_package(snapshot, name, pin),
                effect="import-may-fail" if is_required and not version else None,
            )


def _shadowed_by_scripts(snapshot: Snapshot, build: Build) -> Iterator[Finding]:
    """A script such as numpy.py, in a folder that comes before the real package."""
    sites = {package.location for package in snapshot.packages or ()}
    for name, module in load_matrix().import_needs.items():
        file, trial = (snapshot.modules or {}).get(module) or "", import_trial(snapshot, name)
        is_script = file.endswith(f"{module}.py") and parent(file) not in sites
        if is_script and installed(snapshot, name) and not (trial and trial.version):
            folder, drop = parent(file), entries_naming(snapshot, "PYTHONPATH", parent(file))
            off_path = EditPath(f"remove {folder} from PYTHONPATH", "PYTHONPATH", drop=drop)
            yield finding(
                "dependency-conflict",
                f"{file} hides {name}, which {build.name} imports",
                [],
                [off_path if drop else Advice(f"rename {file}")],
                severity="error" if trial else "warning",
                effect="import-fails" if trial else "import-may-fail",
            )


def _wrong_version_on_record(snapshot: Snapshot, build: Build) -> Iterator[Finding]:
    """The next pip install would trust the wrong record, and leave files of two versions."""
    for name in ("numpy", "protobuf"):
        package, version = installed(snapshot, name), version_in_use(snapshot, name)
        file = (snapshot.modules or {}).get(load_matrix().import_needs[name]) or ""
        records = [each for each in snapshot.packages or () if each.name == name]
        if snapshot.conda or not (package and version) or len(records) > 1:
            continue
        allowed = allowed_range(snapshot, name)
        only_record_is_wrong = satisfies(version, allowed) and not satisfies(
            package.version, allowed
        )
        if only_record_is_wrong and file.startswith(package.location):
            yield finding(
                "dependency-conflict",
                f"pip's record says {package}, which {build.name} does not accept, but the files "
                f"are those of {version}",
                copies_as_evidence(snapshot, name),
                change_package(snapshot, name, allowed),
            )


def _is_reported_by_another_check(snapshot: Snapshot, build: Build, name: str) -> bool:
    traced = traced_suspect(snapshot)
    is_blamed = traced is not None and traced.name == name
    pairs = pairs_for(snapshot)
    version = version_in_use(snapshot, name) or ""
    is_blamed |= any(row.package == name and not satisfies(version, row.needs) for row in pairs)
    return (
        is_blamed or is_known_incompatible(snapshot, build, name) or name in ("protobuf", "keras")
    )
