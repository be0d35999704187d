"""A `tensorflow` that only points to another distribution, which holds the code."""

from collections.abc import Iterator

from tfdoctor.core.model import Finding
from tfdoctor.core.remedies import Install
from tfdoctor.core.snapshot import Snapshot
from tfdoctor.diagnosis.registry import platform_variant
from tfdoctor.knowledge.causes import finding
from tfdoctor.knowledge.facts.build import installed_build, tensorflow_distributions
from tfdoctor.knowledge.facts.packages import installed, requirements

_WITH_THE_CODE = ("tensorflow-intel", "tensorflow-macos", "tensorflow-cpu-aws")


def _missing_code_packages(snapshot: Snapshot) -> list[str]:
    stub = installed(snapshot, "tensorflow")
    if stub is None or installed_build(snapshot) or tensorflow_distributions(snapshot):
        return []
    needs = requirements(snapshot, stub)
    return [name + needs[name] for name in _WITH_THE_CODE if name in needs]


@platform_variant(
    "tensorflow-not-installed", lambda snapshot: bool(_missing_code_packages(snapshot))
)
def only_the_stub(snapshot: Snapshot) -> Iterator[Finding]:
    stub, requirement = installed(snapshot, "tensorflow"), _missing_code_packages(snapshot)[0]
    yield finding(
        "tensorflow-not-installed",
        f"{stub} is an empty package here, and {requirement}, which has the code, is not installed",
        remedies=[Install(f"install {requirement}", (requirement,), new_release=True)],
        why=(
            "This happens when the lock file was made on Linux, where TensorFlow does not need "
            "this package."
        ),
        effect="import-fails",
    )
