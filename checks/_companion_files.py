"""Predicts from the installed files which of the usual jobs will fail."""

from collections.abc import Iterator
from dataclasses import replace

from tfdoctor.core.model import Finding
from tfdoctor.core.remedies import Advice, NoSafeFix, Remedy
from tfdoctor.core.snapshot import Snapshot
from tfdoctor.core.snapshot.companions import Inspection
from tfdoctor.core.snapshot.software import Distribution
from tfdoctor.core.versions import minor_of, numbers, overlap, satisfies
from tfdoctor.core.wording import listed
from tfdoctor.knowledge.causes import finding
from tfdoctor.knowledge.facts import view
from tfdoctor.knowledge.facts.packages import briefly, installed
from tfdoctor.knowledge.facts.pairs import pairs_for
from tfdoctor.knowledge.matrix import load_matrix
from tfdoctor.knowledge.remedies.tensorflow import allowed_range

from ._companion_cures import (
    WHY_PACKAGES_CLASH,
    find_working_version,
    install_companion,
    meet_pin,
    provide_module,
    unmet_pins,
)
from ._dependencies import (
    PROTOBUF_IMPLEMENTATION,
    is_known_incompatible,
    replace_package,
    version_in_use,
)
from ._shared import any_build

ADDON, CONFLICT = "addon-version-mismatch", "dependency-conflict"
_IMPORTED_BY_TENSORFLOW = ("jax",)  # if it is installed


def predicted(snapshot: Snapshot, cause: str | None = None) -> list[Finding]:
    return [each for each in _predictions(snapshot) if cause in (None, each.id)]


@view
def _predictions(snapshot: Snapshot) -> list[Finding]:
    """At most one for each package, from the source that says the most."""
    matrix, found = load_matrix(), list(_bad_pairs(snapshot))
    inspected = snapshot.companions.packages if snapshot.companions else {}
    names = dict.fromkeys([*matrix.same_minor.split(), *matrix.companions, *inspected])
    explained = {"tf-keras", *(trial for each in found for trial in each.trials)}
    for package in filter(None, (installed(snapshot, n) for n in names if n not in explained)):
        inspection = inspected.get(package.name, Inspection(trial=package.name))
        problems = (each for source in _SOURCES for each in source(snapshot, package, inspection))
        if first := next(problems, None):
            found.append(replace(first, trials=(inspection.trial,) if inspection.trial else ()))
    return found


def _bad_pairs(snapshot: Snapshot) -> Iterator[Finding]:
    build = any_build(snapshot)
    for pair in pairs_for(snapshot):
        version = version_in_use(snapshot, pair.package)
        if not version or satisfies(version, pair.needs):
            continue
        if not is_known_incompatible(snapshot, build, pair.package):
            found = finding(
                pair.cause,
                f"With {pair.package} {version} and {build.name}, {pair.because}",
                [f"needs: {pair.package}{pair.needs}"],
                replace_package(snapshot, build, pair.package),
                severity="error" if pair.breaks == "dense" else "warning",
                why=WHY_PACKAGES_CLASH,
            )
            yield replace(found, trials=(pair.breaks,))


def _warning(cause: str, summary: str, remedies: list[Remedy], *evidence: str) -> Finding:
    why = "" if cause == ADDON else WHY_PACKAGES_CLASH
    return finding(cause, summary, evidence, remedies, severity="warning", why=why)


def _by_table(snapshot: Snapshot, package: Distribution, _: Inspection) -> Iterator[Finding]:
    build, matrix, name = any_build(snapshot), load_matrix(), package.name
    minor, own = minor_of(build.version), minor_of(package.version)
    if name in matrix.same_minor.split() and own != minor:
        summary = f"{package} was built for TensorFlow {own}, not {minor}"
        yield _warning(ADDON, summary, install_companion(snapshot, name, f"=={minor}.*"))
    table = matrix.companions.get(name, {})
    if own in table and not satisfies(build.version, table[own]):
        fitting = [version for version, each in table.items() if satisfies(build.version, each)]
        none = f"no {name} supports TensorFlow {minor}: uninstall it if you do not use it"
        following = f"{numbers(minor)[0]}.{numbers(minor)[-1] + 1}" if minor else ""
        # Compiled ops are built against the last TensorFlow that a version supports.
        built_for = [each for each in fitting if not satisfies(following, table[each])]
        best = (built_for or fitting)[-1:]
        cure = install_companion(snapshot, name, f"=={best[0]}.*") if best else []
        summary = f"{package} supports TensorFlow {table[own]}, not {build.version}"
        yield _warning(ADDON, summary, cure or [NoSafeFix(none)])


def _by_guard(snapshot: Snapshot, package: Distribution, seen: Inspection) -> Iterator[Finding]:
    guard, version = seen.guard, any_build(snapshot).version
    if guard is None:
        return
    least = guard.at_least or min(map(minor_of, guard.one_of), key=numbers, default="0")
    minors = [minor_of(each) for each in guard.one_of] or [minor_of(version)]
    if satisfies(version, f"<{least}"):
        direction, wanted = "<", f"{least} or later"
    elif guard.below and satisfies(version, f">={guard.below}"):
        direction, wanted = ">", f"before {guard.below}"
    elif minor_of(version) not in minors:
        direction, wanted = ">", " or ".join(guard.one_of)
    else:
        return
    cure = find_working_version(snapshot, package, direction, package.name)
    yield _warning(ADDON, f"{package} tests for TensorFlow {wanted}, and this is {version}", cure)


def _by_protobuf(snapshot: Snapshot, package: Distribution, seen: Inspection) -> Iterator[Finding]:
    code, runtime = seen.generated, _sound_version(snapshot, "protobuf")
    if code is None or runtime is None:
        return
    is_pure = snapshot.variable(PROTOBUF_IMPLEMENTATION) == "python"
    needs = {
        "versioned": f">={code.version}",
        "builder": ">=3.20",
        "descriptors": "" if is_pure else "<3.21",
    }[code.style]
    if satisfies(runtime, needs):
        return
    cure = find_working_version(
        snapshot, package, ">" if "<" in needs else "<", seen.trial or package.name
    )
    summary = f"The generated code of {package} needs protobuf{needs}, but {runtime} is installed"
    yield _warning("protobuf-version-mismatch", summary, cure, f"file: {code.file}")


def _by_import(snapshot: Snapshot, package: Distribution, seen: Inspection) -> Iterator[Finding]:
    missing = seen.missing_import
    if missing is None:
        return
    top, where = missing.module.partition(".")[0], f"file: {missing.file}"
    if missing.module == top and missing.name is None:
        if top not in (each.partition(".")[0] for each in load_matrix().import_needs.values()):
            cure = provide_module(snapshot, package, top)
            cure = cure or find_working_version(snapshot, package, "!=", package.name)
            summary = f"{package} imports {top}, which no installed package provides"
            yield _warning(CONFLICT, summary, cure, where)
        return
    name = {"google": "protobuf"}.get(top) or top.replace("_", "-").lower()
    other = any_build(snapshot).name if top == "tensorflow" else installed(snapshot, name) or top
    what = ".".join(filter(None, (missing.module, missing.name)))
    pin = unmet_pins(snapshot, package).get(name)
    if name in ("numpy", "protobuf") and _sound_version(snapshot, name) is None:
        return
    yield _warning(
        ADDON if name in ("tensorflow", "keras", "tf-keras") else CONFLICT,
        f"{package} imports {what}, which {other} does not have",
        meet_pin(snapshot, package, name, pin)
        if pin
        else find_working_version(snapshot, package, "!=", package.name),
        where,
    )


def _by_numpy(snapshot: Snapshot, package: Distribution, seen: Inspection) -> Iterator[Finding]:
    numpy = _sound_version(snapshot, "numpy")
    for since, names in load_matrix().numpy_removed.items() if numpy else ():
        used = [name for name in seen.numpy_names if name in names.split()]
        if used and numbers(numpy) >= numbers(since):
            removed = listed(f"np.{name}" for name in used)
            yield _warning(
                "numpy-alias-removed",
                f"{package} uses {removed}, which numpy {numpy} does not have",
                meet_pin(snapshot, package, "numpy", f"<{since}")
                if overlap(f"<{since}", allowed_range(snapshot, "numpy"))
                else find_working_version(snapshot, package, ">", package.name),
                f"file: {seen.numpy_names[used[0]]}",
            )


def _by_symbol(snapshot: Snapshot, package: Distribution, seen: Inspection) -> Iterator[Finding]:
    build = any_build(snapshot)
    is_of_two_tools = bool(build.conda) and package.installer != "conda"
    if is_of_two_tools and (
        seen.missing_symbol or package.name in load_matrix().same_minor.split()
    ):
        summary = f"pip's {package} was built for PyPI's TensorFlow, and this one is conda's"
        advice = f"install TensorFlow and {package.name} with the same tool, pip or conda"
        yield _warning(ADDON, summary, [Advice(advice)])
    elif seen.missing_symbol:
        yield _warning(
            ADDON,
            f"The compiled ops of {package} need a symbol that {build.name} does not have",
            find_working_version(snapshot, package, "!=", package.name),
            f"file: {seen.missing_symbol.file}",
            f"symbol: {seen.missing_symbol.symbol}",
        )


def _by_pin(snapshot: Snapshot, package: Distribution, seen: Inspection) -> Iterator[Finding]:
    """An upper limit is mostly caution, so it counts only for a package that tests it."""
    build = any_build(snapshot)
    if seen.trial != package.name or package.installer == "conda":
        return
    for name, pin in unmet_pins(snapshot, package).items():
        is_strict = name != "tensorflow" and package.name in load_matrix().strict_companions.split()
        version = build.version if name == "tensorflow" else version_in_use(snapshot, name)
        if version and (is_strict or not overlap(pin, f"<={version}")):
            summary = f"{package} requires {name}{briefly(pin)}, but {version} is installed"
            found = _warning(CONFLICT, summary, meet_pin(snapshot, package, name, pin))
            is_imported = package.name in _IMPORTED_BY_TENSORFLOW
            yield replace(found, effect="import-may-fail" if is_imported else None)


def _sound_version(snapshot: Snapshot, name: str) -> str | None:
    """None where it does not suit TensorFlow either: that is the cause, and is reported apart."""
    version = version_in_use(snapshot, name)
    return None if is_known_incompatible(snapshot, any_build(snapshot), name) else version


_SOURCES = (_by_table, _by_guard, _by_protobuf, _by_import, _by_numpy, _by_symbol, _by_pin)
