"""What else in the environment an install or a removal would break."""

import re
from collections.abc import Iterable, Iterator

from packaging.utils import canonicalize_name

from tfdoctor.core.snapshot import Snapshot
from tfdoctor.core.versions import numbers, overlap
from tfdoctor.knowledge.facts.build import installed_build, tensorflow_distributions
from tfdoctor.knowledge.facts.libraries import wheel_name
from tfdoctor.knowledge.facts.packages import dependants, installed, parse_requirement, requirements
from tfdoctor.knowledge.facts.pins import tensorflow_requirements
from tfdoctor.knowledge.matrix import load_matrix


def broken_by_install(snapshot: Snapshot, wanted: Iterable[str]) -> Iterator[str]:
    ours = {package.name for package in tensorflow_distributions(snapshot)}
    ranges = dict(_implied(snapshot, wanted))
    if any(name.startswith(("tensorflow", "tf-nightly")) for name in ranges):
        ours |= tensorflow_requirements(snapshot)  # the installer moves these along with it
    for name, specifier in ranges.items():
        for user, pin in dependants(snapshot, name):
            if user.name not in ours and user.name not in ranges and not overlap(pin, specifier):
                yield f"{user} requires {name}{pin}, and this installs {name}{specifier}"
        # NVIDIA's wheels for different CUDA majors write the same files.
        stem = re.fullmatch(r"(nvidia-.*-cu)\d\d", name)
        for twin in (f"{stem[1]}{major}" for major in (11, 12, 13)) if stem else ():
            for user, _ in dependants(snapshot, twin) if twin != name else ():
                if installed(snapshot, twin) and not user.name.startswith("nvidia-"):
                    yield f"{user} uses {twin}, whose files {name} overwrites"


def broken_by_removal(snapshot: Snapshot, names: Iterable[str]) -> Iterator[str]:
    names = list(names)
    for name in names:
        for user, _ in dependants(snapshot, name):
            if user.name not in names:
                yield f"{user} requires {name}"


def _implied(snapshot: Snapshot, wanted: Iterable[str]) -> Iterator[tuple[str, str]]:
    """The requirements, after what an and-cuda extra among them brings along."""
    parsed = [requirement for requirement in map(parse_requirement, wanted) if requirement]
    build, matrix = installed_build(snapshot), load_matrix()
    for requirement in (each for each in parsed if each.extras):
        version = str(requirement.specifier).removeprefix("==")
        release = matrix.release(version)
        if build and build.distribution and build.version == version and build.flavour == "cuda":
            yield from requirements(snapshot, build.distribution, "and-cuda").items()
        elif release:
            loose = f">={release.cudnn},<{numbers(release.cudnn)[0] + 1}"
            pin = loose if matrix.has(version, "and-cuda-is-loose") else f"=={release.cudnn}.*"
            yield wheel_name("cudnn", release.cuda), pin
    for requirement in parsed:
        yield canonicalize_name(requirement.name), str(requirement.specifier)
