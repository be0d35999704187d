"""The steps that change the environment's packages and files, one for each installer."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from packaging.utils import canonicalize_name

from tfdoctor.core.remedies import (
    CondaInstall,
    Install,
    Link,
    MoveAside,
    NewEnvironment,
    Remedy,
    Remove,
)
from tfdoctor.core.snapshot import Snapshot
from tfdoctor.core.snapshot.software import Python
from tfdoctor.core.versions import minor_of, overlap, satisfies
from tfdoctor.core.wording import listed
from tfdoctor.fix.bounds import bounded, bounds_for_new_environment, bounds_in_place, ranges_of
from tfdoctor.fix.costs import LEFT_BEHIND, costs_of_packages, costs_of_release
from tfdoctor.fix.installers import Installers, PackageInstall
from tfdoctor.fix.pending_remedies import Pending, causes_of, of_kind, remedies_in, step_for
from tfdoctor.fix.plan import NEW_ENVIRONMENT, Rename, Step, Symlink, Target, Work
from tfdoctor.fix.projects import installers_for
from tfdoctor.fix.side_effects import broken_by_install, broken_by_removal
from tfdoctor.knowledge.facts.build import installed_build
from tfdoctor.knowledge.facts.conda import conda_package, pypi_name
from tfdoctor.knowledge.facts.packages import installed, intersect_specifiers, parse_requirement
from tfdoctor.knowledge.facts.pins import tensorflow_requirements
from tfdoctor.knowledge.matrix import load_matrix
from tfdoctor.knowledge.remedies.tensorflow import planned_release

ASIDE = ".tfdoctor-aside"


@dataclass(frozen=True)
class EnvironmentChange:
    steps: list[Step]
    target: Target | None = None


def environment_change(snapshot: Snapshot, wanted: Pending[Remedy]) -> EnvironmentChange:
    if snapshot.python is None:
        return EnvironmentChange([])
    if of_kind(wanted, NewEnvironment):
        return _in_new_environment(snapshot, snapshot.python, wanted)
    installs = of_kind(wanted, Install)
    requirements, clash = _merged_requirements(installs)
    if clash:
        refusal = Step(
            f"no version of {clash} meets the requirements of all these fixes",
            causes_of(installs),
            "nobody",
        )
        return EnvironmentChange([refusal])
    build, tools = installed_build(snapshot), installers_for(snapshot, snapshot.python)
    release = planned_release(remedies_in(wanted)) or (build.version if build else "")
    bare = [t for _, each in installs if each.no_dependencies for t in each.requirements]
    bounds = bounds_in_place(snapshot, release, ranges_of([*bare, *requirements.values()]))
    steps = list(_removals(snapshot, tools, wanted, requirements))
    if conda_installs := of_kind(wanted, CondaInstall):
        steps.append(_conda_step(snapshot, tools, conda_installs, release))
    if installs:
        steps.append(_install_step(snapshot, tools, wanted, requirements, bounds))
    python = snapshot.python
    target = Target(python.prefix, python.executable, tools.uv, bounds, tools.project_files)
    return EnvironmentChange([*steps, *_link_steps(wanted)], target)


def _in_new_environment(
    snapshot: Snapshot, python: Python, wanted: Pending[Remedy]
) -> EnvironmentChange:
    asked = of_kind(wanted, NewEnvironment)
    remedy, release = asked[0][1], planned_release(remedies_in(wanted)) or ""
    bounds = bounds_for_new_environment(
        snapshot, release, remedy.python, ranges_of(remedy.requirements)
    )
    install = PackageInstall(remedy.requirements, bounds=bounds)
    made = Installers(snapshot, python).new_environment(remedy.python, install)
    costs = [LEFT_BEHIND, *costs_of_release(snapshot, release, remedy.requirements)]
    target = Target(NEW_ENVIRONMENT, made.python, made.uv, bounds, create=made.create.words)
    return EnvironmentChange([step_for(asked, made.work, costs), *_link_steps(wanted)], target)


def _removals(
    snapshot: Snapshot, tools: Installers, wanted: Pending[Remedy], requirements: dict[str, str]
) -> Iterator[Step]:
    if moves := of_kind(wanted, MoveAside):
        yield step_for(moves, Work.of(Rename(move.path, move.path + ASIDE) for _, move in moves))
    removals = of_kind(wanted, Remove)
    if gone := [(cause, each) for cause, each in removals if each.conda]:
        records = filter(None, (conda_package(snapshot, name) for name in _names(gone)))
        yield step_for(gone, tools.conda_remove(records))
    if gone := [(cause, each) for cause, each in removals if not each.conda]:
        in_conda = snapshot.conda.packages if snapshot.conda else ()
        returning = {*requirements, *(record.name for record in in_conda)}
        lost = [name for name in _names(gone) if name not in returning]
        yield step_for(gone, tools.uninstall(_names(gone)), broken_by_removal(snapshot, lost))


def _install_step(
    snapshot: Snapshot,
    tools: Installers,
    wanted: Pending[Remedy],
    requirements: dict[str, str],
    bounds: dict[str, str],
) -> Step:
    installs, removed = of_kind(wanted, Install), _names(of_kind(wanted, Remove))
    requirements = {name: bounded(text, bounds) for name, text in requirements.items()}
    suspected = [each for _, each in installs if each.other_suspects is not None]
    likely = ranges_of(text for each in suspected for text in each.requirements)
    others = dict.fromkeys(text for each in suspected for text in each.other_suspects or ())
    damaged = [name for _, each in installs for name in each.reinstall if name not in removed]
    release = planned_release(remedies_in(installs))
    work = Work()
    if requirements:
        install = PackageInstall(
            tuple(requirements.values()),
            _unchanged_pins(snapshot, damaged, requirements),
            _unchanged_pins(
                snapshot, [name for name in removed if name in requirements], requirements
            ),
            bounds if release else None,
            anchor=tuple(_tensorflow_as_anchor(snapshot, requirements).values()),
            likely=tuple(requirements[name] for name in likely),
            other_suspects=tuple(others),
        )
        work += tools.install(install)
    alone = [each for _, each in installs if each.no_dependencies]
    if bare := [text for each in alone if not each.trial for text in each.requirements]:
        work += tools.install(PackageInstall(tuple(bare), bare=True))
    for each in dict.fromkeys(each for each in alone if each.trial):
        work += tools.install(PackageInstall(each.requirements, bare=True, trial=each.trial))
    costs = costs_of_release(snapshot, release, list(requirements.values())) if release else []
    costs += costs_of_packages(snapshot, requirements, bounds)
    if others:
        names = listed(ranges_of(others))
        costs.append(f"if that is not the cause, the fix tries earlier versions of {names}")
    return step_for(installs, work, [*costs, *broken_by_install(snapshot, requirements.values())])


def _link_steps(wanted: Pending[Remedy]) -> Iterator[Step]:
    if links := of_kind(wanted, Link):
        yield step_for(links, Work.of(Symlink(link.target, link.link) for _, link in links))


def _names(removals: Pending[Remove]) -> list[str]:
    return list(dict.fromkeys(name for _, each in removals for name in each.names))


def _unchanged_pins(
    snapshot: Snapshot, names: list[str], wanted: dict[str, str]
) -> tuple[str, ...]:
    """Pins of the packages that keep their version. The install rewrites the others anyway."""
    packages = filter(None, (installed(snapshot, name) for name in dict.fromkeys(names)))
    ranges = ranges_of(wanted.values())
    return tuple(
        f"{package.name}=={package.version}"
        for package in packages
        if satisfies(package.version, ranges.get(package.name, ""))
    )


def _merged_requirements(installs: Pending[Install]) -> tuple[dict[str, str], str | None]:
    """One requirement for each name, and the name whose ranges exclude each other, if any."""
    extras: dict[str, set[str]] = {}
    ranges: dict[str, str] = {}
    texts = (t for _, each in installs if not each.no_dependencies for t in each.requirements)
    for requirement in filter(None, map(parse_requirement, texts)):
        name, specifier = canonicalize_name(requirement.name), str(requirement.specifier)
        if not overlap(ranges.get(name, ""), specifier):
            return {}, name
        ranges[name] = intersect_specifiers(ranges.get(name, ""), specifier)
        extras.setdefault(name, set()).update(requirement.extras)
    brackets = {
        name: f"[{','.join(sorted(each))}]" if each else "" for name, each in extras.items()
    }
    return {name: name + brackets[name] + ranges[name] for name in ranges}, None


def _tensorflow_as_anchor(snapshot: Snapshot, wanted: dict[str, str]) -> dict[str, str]:
    """Naming TensorFlow makes the installer keep it, and fit its requirements to the change."""
    build = installed_build(snapshot)
    package = build.distribution if build and not build.conda else None
    if package is None or any(
        name in ("tensorflow", "tensorflow-gpu", package.name) for name in wanted
    ):
        return {}
    touches = wanted.keys() & tensorflow_requirements(snapshot)
    return {package.name: f"{package.name}=={package.version}"} if touches else {}


def _conda_step(
    snapshot: Snapshot, tools: Installers, conda_installs: Pending[CondaInstall], release: str
) -> Step:
    remedies = [remedy for _, remedy in conda_installs]
    specs = list(dict.fromkeys(spec for remedy in remedies for spec in remedy.specs))
    channel = min((remedy.channel for remedy in remedies), key=lambda name: name != "conda-forge")
    cuda = next((remedy.cuda for remedy in remedies if remedy.cuda), None)
    again = any(remedy.reinstall for remedy in remedies)
    is_new = planned_release(remedies_in(conda_installs)) is not None
    if is_new and load_matrix().has(release, "keras-3"):
        specs.append("keras")
        if not any(spec.startswith("numpy") for spec in specs):
            specs.append("numpy")
    tried = load_matrix().tried_versions(release, minor_of(tools.python.version))
    specs = [_bounded_spec(spec, tried) for spec in specs]
    work = tools.conda_install(specs, channel, cuda, again)
    if again and not all(remedy.reinstall for remedy in remedies):
        # When micromamba is told to reinstall, it keeps each version, whatever the spec asks for.
        work += tools.conda_install(specs, channel, cuda, False)
    return step_for(
        conda_installs, work, costs_of_release(snapshot, release, specs) if is_new else []
    )


def _bounded_spec(spec: str, tried: dict[str, str]) -> str:
    """conda-forge compiles TensorFlow against its own protobuf and gRPC, so it chooses those."""
    parts = re.fullmatch(r"([\w.-]+)([<>~][^*]*)?", spec)
    top = tried.get(pypi_name(parts[1])) if parts else None
    if not (parts and top) or parts[1] in ("protobuf", "grpcio"):
        return spec
    wanted = parts[2] or ""
    return (
        parts[1] + intersect_specifiers(wanted, f"<={top}") if overlap(wanted, f"<={top}") else spec
    )
