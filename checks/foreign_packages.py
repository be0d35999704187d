"""Compiled packages of another Python that PYTHONPATH puts before the environment's own."""

from collections.abc import Iterator

from tfdoctor.core.model import Finding
from tfdoctor.core.remedies import Advice, EditPath, Remedy
from tfdoctor.core.snapshot import Snapshot
from tfdoctor.core.wording import listed
from tfdoctor.diagnosis.registry import check
from tfdoctor.knowledge.causes import finding
from tfdoctor.knowledge.facts.imports import import_need
from tfdoctor.knowledge.facts.packages import requirements

from ._shared import any_build, known


@check("foreign-packages-on-path", unless=("python-version-unsupported", "tensorflow-shadowed"))
def foreign_packages_on_path(snapshot: Snapshot) -> Iterator[Finding]:
    build, python = any_build(snapshot), known(snapshot.python, "Python")
    if not snapshot.variable("PYTHONPATH"):
        return
    foreign = known(snapshot.foreign_packages, "what the packages on PYTHONPATH were built for")
    if not foreign:
        return
    # A release that does not require a package does not import it.
    required = requirements(snapshot, build.distribution) if build.distribution else {"numpy": ""}
    stops_import = any(
        name in required and import_need(snapshot, build, name)
        for name in (each.module.replace("_", "-") for each in foreign)
    )
    drop = tuple(dict.fromkeys(entry for each in foreign for entry in each.entries))
    remedies: list[Remedy] = [
        EditPath(f"remove {listed(drop)} from PYTHONPATH", "PYTHONPATH", drop=drop)
    ]
    if absent := [each.module for each in foreign if not each.hides]:
        remedies.append(Advice(f"then install {listed(absent)} with this Python's own pip"))
    if snapshot.host and snapshot.host.container:
        text = "keep the host's PYTHONPATH out of the container, as with apptainer --cleanenv"
        remedies.append(Advice(text, alternative=True))
    yield finding(
        "foreign-packages-on-path",
        f"Python {python.version} gets another Python's "
        f"{listed(each.module for each in foreign)} from PYTHONPATH",
        [f"found: {each.module} for {each.built_for} in {each.folder}" for each in foreign],
        remedies,
        severity="error" if stops_import else "warning",
        effect="import-fails" if stops_import else "import-may-fail",
    )
