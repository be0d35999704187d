"""NumPy, protobuf and the rest of what TensorFlow requires."""

from collections.abc import Iterator
from dataclasses import replace

from tfdoctor.core.model import Effect, Finding
from tfdoctor.core.remedies import Advice, EditPath, Install, Remedy, SetVariable
from tfdoctor.core.snapshot import Snapshot
from tfdoctor.core.snapshot.software import Trial
from tfdoctor.core.versions import is_version, numbers, overlap, satisfies
from tfdoctor.core.wording import listed
from tfdoctor.diagnosis.registry import check
from tfdoctor.knowledge.causes import finding
from tfdoctor.knowledge.facts.build import Build, parent
from tfdoctor.knowledge.facts.imports import import_need
from tfdoctor.knowledge.facts.machine import entries_naming
from tfdoctor.knowledge.facts.packages import briefly, installed, intersect_specifiers, requirements
from tfdoctor.knowledge.facts.pins import pins_of_others, tensorflow_and_its_requirements
from tfdoctor.knowledge.facts.untried_versions import (
    loaded_suspects,
    traced_suspect,
    untried_packages,
)
from tfdoctor.knowledge.matrix import load_matrix
from tfdoctor.knowledge.matrix.table import rows_for
from tfdoctor.knowledge.remedies.tensorflow import allowed_range

from ._hidden_packages import change_package, namespace_hider
from ._shared import DAMAGED_INSTALL, any_build
from .versions import mismatched_wheels

_UNLESS = (*DAMAGED_INSTALL, "python-version-unsupported")
_IMPLEMENTATION = "PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION"
_USE_DISTUTILS = "SETUPTOOLS_USE_DISTUTILS"


@check("numpy-alias-removed", needs=("packages",), unless=_UNLESS)
def numpy_alias_removed(snapshot: Snapshot) -> Iterator[Finding]:
    if numbers(_version(snapshot, "numpy")) < (2,):  # from there on, the ABI fails first
        yield from _beyond_limits(snapshot, "numpy-alias-removed")


@check("numpy-abi-mismatch", needs=("packages",), unless=_UNLESS)
def numpy_abi_mismatch(snapshot: Snapshot) -> Iterator[Finding]:
    build, numpy = any_build(snapshot), _version(snapshot, "numpy")
    beyond = list(_beyond_limits(snapshot, "numpy-abi-mismatch"))
    yield from beyond
    if beyond or numpy is None:
        return
    own = requirements(snapshot, build.distribution) if build.distribution else {}
    for name, since in load_matrix().numpy2_since.items():
        package = installed(snapshot, name)
        if package is None:
            continue
        needs = requirements(snapshot, package).get("numpy", "")
        if numbers(numpy) >= (2,) and numbers(package.version) < numbers(since):
            summary = f"{package} was built for NumPy 1, and {numpy} is installed"
            remedies = _replace(snapshot, build, name, f">={since}")
        elif numbers(numpy) < (2,) and not overlap(needs, "<2"):
            summary = f"{package} was built only for NumPy 2, and {numpy} is installed"
            remedies = _newer_numpy(snapshot, name, needs)
        else:
            continue
        vital = name in own
        # Some releases import h5py only when they save a model.
        effect: Effect = "import-fails" if import_need(snapshot, build, name) else "import-may-fail"
        yield finding(
            "numpy-abi-mismatch",
            summary,
            [
                f"used by: {build.name}'s import"
                if vital
                else "used by: Keras, when it is given data"
            ],
            remedies,
            severity="error" if vital else "warning",
            effect=effect if vital else None,
        )


def _newer_numpy(snapshot: Snapshot, name: str, needs: str) -> list[Remedy]:
    """If another package rules that out, the installer finds an older version of this one."""
    allowed = allowed_range(snapshot, "numpy")
    others = pins_of_others(snapshot, "numpy", tensorflow_and_its_requirements(snapshot))
    if overlap(
        intersect_specifiers(allowed, *(pin for pin in others if overlap(pin, allowed))), needs
    ):
        return _replace(snapshot, any_build(snapshot), "numpy", needs)
    older = change_package(snapshot, name, allowed_range(snapshot, name))
    return [*older, *change_package(snapshot, "numpy", allowed)]


@check("protobuf-version-mismatch", needs=("packages",), unless=_UNLESS)
def protobuf_version_mismatch(snapshot: Snapshot) -> Iterator[Finding]:
    build, trial = any_build(snapshot), _trial(snapshot, "protobuf")
    version, allowed = _version(snapshot, "protobuf"), allowed_range(snapshot, "protobuf")
    if version is None:
        return
    error, fits = trial and trial.error, satisfies(version, allowed)
    if trial is None:
        yield from _beyond_limits(snapshot, "protobuf-version-mismatch")
    elif error and fits and snapshot.variable(_IMPLEMENTATION):
        yield finding(
            "environment-variable-invalid",
            f"{_IMPLEMENTATION}={snapshot.variable(_IMPLEMENTATION)} breaks protobuf {version}",
            [f"error: {error}"],
            [SetVariable(f"unset {_IMPLEMENTATION}", _IMPLEMENTATION, None)],
            severity="error",
            effect="import-fails",
        )
    elif not fits and (error or not build.conda):  # conda patches its builds to suit its protobuf
        beyond = any(_beyond_limits(snapshot, "protobuf-version-mismatch"))
        fails = error or (beyond and snapshot.variable(_IMPLEMENTATION) != "python")
        yield finding(
            "protobuf-version-mismatch",
            f"{build.name} needs protobuf{briefly(allowed)}, but {version} is installed",
            [
                *_places(snapshot, "protobuf"),
                *([f"error: {error}".partition("\n")[0]] if error else []),
            ],
            _replace(snapshot, build, "protobuf"),
            severity="error" if fails else "warning",
            effect="import-fails" if fails else None,
        )


@check("dependency-too-new", needs=("packages",), unless=_UNLESS)
def dependency_too_new(snapshot: Snapshot) -> Iterator[Finding]:
    known_breaks = list(_beyond_limits(snapshot, "dependency-too-new"))
    yield from known_breaks
    keras_error = snapshot.live and snapshot.live.keras_error
    if keras_error and (blamed := blame_untried(snapshot, keras_error[:400], guessing=False)):
        yield blamed
    build, untried = any_build(snapshot), untried_packages(snapshot)
    untried = [each for each in untried if not _is_beyond_limits(snapshot, build, each.name)]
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
    """For an import that failed. With `guessing`, a package counts even with no trace of it."""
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
            for remedy in _replace(snapshot, build, each.name, f"<={each.newest_tried}")
        ],
        effect=None if only_keras else "import-fails",
    )


@check(
    "dependency-conflict",
    needs=("packages",),
    unless=("libstdcxx-too-old", "numpy-abi-mismatch", *_UNLESS),
)
def dependency_conflict(snapshot: Snapshot) -> Iterator[Finding]:
    build, matrix = any_build(snapshot), load_matrix()
    if build.flavour == "cuda":
        yield from mismatched_wheels(snapshot, build)
    yield from _beyond_limits(snapshot, "dependency-conflict")
    yield from _unmet_further_down(snapshot, build)
    yield from _hidden_by_scripts(snapshot, build)
    yield from _recorded_wrongly(snapshot, build)
    for name, pin in (
        requirements(snapshot, build.distribution).items() if build.distribution else ()
    ):
        version, trial = _version(snapshot, name), _trial(snapshot, name)
        need = import_need(snapshot, build, name)
        module = need.module if need else matrix.import_needs.get(name, name)
        findable = (snapshot.modules or {}).get(module, "unknown" if version else None) is not None
        vital = need is not None
        # Without Keras the import may pass, and tf.keras then fails.
        grave = vital or (name == "keras" and not installed(snapshot, "tf-keras"))
        fits = version is None or satisfies(version, allowed_range(snapshot, name))
        effect: Effect | None = "import-fails" if vital else None
        evidence = []
        # A conda build's metadata is the wheel's, and conda has pins of its own.
        if version and (hider := namespace_hider(snapshot, module)):
            summary = f"{hider} hides {name}, which {build.name} imports"
        elif not findable and (grave or not build.conda):
            state = "whose files are missing" if version else "which is not installed"
            summary = f"{build.name} requires {name}{pin}, {state}"
        elif need and version and not satisfies(version, need.versions):
            summary = f"{build.name} needs {name}{need.versions} to import, but has {version}"
            evidence = _places(snapshot, name)
        elif need and need.stands_in_for == "distutils" and _lacks_distutils_hook(snapshot):
            yield _distutils_switched_off(snapshot, build, name)
            continue
        elif (
            trial
            and trial.error
            and fits
            and not (name == "protobuf" and snapshot.variable(_IMPLEMENTATION))
        ):
            summary, evidence = f"{name} {version} does not work", [f"error: {trial.error[:300]}"]
        elif (
            version
            and not satisfies(version, pin)
            and not build.conda
            and not _has_own_finding(snapshot, build, name)
        ):
            summary, effect = f"{build.name} requires {name}{pin}, but {version} is installed", None
            evidence = _places(snapshot, name)
        else:
            continue
        again = version is not None and fits and (effect is not None or not findable)
        yield finding(
            "dependency-conflict",
            summary,
            evidence,
            change_package(snapshot, name, pin, again=True)
            if again
            else _replace(snapshot, build, name),
            severity="error" if effect or (grave and not findable) else "warning",
            effect=effect,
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


def _unmet_further_down(snapshot: Snapshot, build: Build) -> Iterator[Finding]:
    """What TensorFlow's own requirements require, such as urllib3 for requests."""
    own = requirements(snapshot, build.distribution) if build.distribution else {}
    for package in filter(None, (installed(snapshot, name) for name in own)):
        vital = import_need(snapshot, build, package.name) is not None
        if not (vital or package.name == "keras") or package.installer == "conda":
            continue
        for name, pin in requirements(snapshot, package).items():
            version = _version(snapshot, name)
            if name in own or (version and satisfies(version, pin)) or name == "wheel":
                continue
            state = f"but {version} is installed" if version else "which is not installed"
            yield finding(
                "dependency-conflict",
                f"{package}, which {build.name} uses, requires {name}{briefly(pin)}, {state}",
                [],
                change_package(snapshot, name, pin),
                effect="import-may-fail" if vital and not version else None,
            )


def _hidden_by_scripts(snapshot: Snapshot, build: Build) -> Iterator[Finding]:
    """Somebody's numpy.py, in a folder that comes before the real one."""
    sites = {package.location for package in snapshot.packages or ()}
    for name, module in load_matrix().import_needs.items():
        file, trial = (snapshot.modules or {}).get(module) or "", _trial(snapshot, name)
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


def _recorded_wrongly(snapshot: Snapshot, build: Build) -> Iterator[Finding]:
    """The next pip install would replace it by that record, and leave files of two versions."""
    for name in ("numpy", "protobuf"):
        package, version = installed(snapshot, name), _version(snapshot, name)
        file = (snapshot.modules or {}).get(load_matrix().import_needs[name]) or ""
        records = [each for each in snapshot.packages or () if each.name == name]
        if snapshot.conda or not (package and version) or len(records) > 1:
            continue
        allowed = allowed_range(snapshot, name)
        is_unfit = satisfies(version, allowed) and not satisfies(package.version, allowed)
        if is_unfit and file.startswith(package.location):
            yield finding(
                "dependency-conflict",
                f"pip's record says {package}, which {build.name} does not accept, but the files "
                f"are those of {version}",
                _places(snapshot, name),
                change_package(snapshot, name, allowed),
            )


def _has_own_finding(snapshot: Snapshot, build: Build, name: str) -> bool:
    traced = traced_suspect(snapshot)
    is_blamed = traced is not None and traced.name == name
    return is_blamed or _is_beyond_limits(snapshot, build, name) or name in ("protobuf", "keras")


def _is_beyond_limits(snapshot: Snapshot, build: Build, name: str) -> bool:
    limits = rows_for(build.version, load_matrix().limits)
    version = _version(snapshot, name) or ""
    return any(row.package == name and not satisfies(version, row.needs) for row in limits)


def _beyond_limits(snapshot: Snapshot, cause: str) -> Iterator[Finding]:
    build = any_build(snapshot)
    for limit in rows_for(build.version, load_matrix().limits):
        version = _version(snapshot, limit.package)
        if limit.cause == cause and version and not satisfies(version, limit.needs):
            yield finding(
                cause,
                f"{build.name} cannot import with {limit.package} {version}: {limit.because}",
                _places(snapshot, limit.package),
                _replace(snapshot, build, limit.package),
                severity="error",
                effect="import-fails",
            )


def _trial(snapshot: Snapshot, name: str) -> Trial | None:
    trials = snapshot.trials
    return {"numpy": trials.numpy, "protobuf": trials.protobuf}.get(name) if trials else None


def _version(snapshot: Snapshot, name: str) -> str | None:
    """What the module says of itself outranks a record, which an overwrite leaves behind."""
    trial, package = _trial(snapshot, name), installed(snapshot, name)
    versions = (trial and trial.version, package and package.version)
    return next((v for v in versions if isinstance(v, str) and is_version(v)), None)


def _places(snapshot: Snapshot, name: str) -> list[str]:
    copies = [package for package in snapshot.packages or () if package.name == name]
    labels = ["found", *["hides"] * len(copies)]
    return [
        f"{label}: {copy} in {copy.location}" for label, copy in zip(labels, copies, strict=False)
    ]


def _replace(snapshot: Snapshot, build: Build, name: str, bound: str = "") -> list[Remedy]:
    """Installing cures nothing while another copy comes first on the path."""
    package, python = installed(snapshot, name), snapshot.python
    allowed = intersect_specifiers(allowed_range(snapshot, name), bound)
    if package and python and package.location != build.site:
        if drop := entries_naming(snapshot, "PYTHONPATH", package.location):
            return [EditPath(f"remove {package.location} from PYTHONPATH", "PYTHONPATH", drop=drop)]
        if package.location == python.user_site and (python.is_venv or snapshot.conda):
            text = f"keep {package.location} out of this environment: set PYTHONNOUSERSITE"
            return [SetVariable(text, "PYTHONNOUSERSITE", "1")]
    return change_package(snapshot, name, allowed)
