"""What TensorFlow and the user's other packages each ask of a package."""

from collections.abc import Container, Iterator

from tfdoctor.core.snapshot import Snapshot
from tfdoctor.core.versions import numbers
from tfdoctor.knowledge.facts.build import tensorflow_distributions
from tfdoctor.knowledge.facts.packages import dependants, installed, requirements
from tfdoctor.knowledge.matrix import load_matrix


def tensorflow_requirements(snapshot: Snapshot) -> set[str]:
    packages = tensorflow_distributions(snapshot)
    return {name for package in packages for name in requirements(snapshot, package)}


def tensorflow_and_its_requirements(snapshot: Snapshot) -> set[str]:
    names = {package.name for package in tensorflow_distributions(snapshot)}
    return names | tensorflow_requirements(snapshot)


def pins_of_others(snapshot: Snapshot, name: str, ours: Container[str]) -> Iterator[str]:
    """An installer looks only at the pins of what it installs, and so breaks other packages."""
    yield from (pin for user, pin in dependants(snapshot, name) if user.name not in ours)
    for other, since in load_matrix().numpy2_since.items() if name == "numpy" else ():
        package = installed(snapshot, other)
        if package and other not in ours and numbers(package.version) < numbers(since):
            yield "<2"
