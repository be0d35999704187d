"""Steps that timed out. A timeout does not mean damage, so no remedy reinstalls anything."""

from collections.abc import Iterator

from tfdoctor.core.model import Finding
from tfdoctor.core.snapshot import Snapshot
from tfdoctor.core.wording import listed
from tfdoctor.diagnosis.registry import check
from tfdoctor.knowledge.causes import finding
from tfdoctor.knowledge.facts.gpus import is_slow_to_open
from tfdoctor.knowledge.limit_findings import too_slow

from ._shared import any_build, live_step


@check("too-slow-to-answer")
def too_slow_to_answer(snapshot: Snapshot) -> Iterator[Finding]:
    any_build(snapshot)
    live = snapshot.live
    driver_hangs = any(
        each and each.run.died and not is_slow_to_open(each)
        for each in (snapshot.driver, snapshot.nvml)
    )
    if live and live.run.state == "timeout" and not driver_hangs:
        yield too_slow(live_step(live), live.run)
    if slow := dict(_slow_files(snapshot)):
        yield finding(
            "too-slow-to-answer",
            f"{listed(slow, 4)} {'is' if len(slow) == 1 else 'are'} slow to load",
            [f"waited: {name}: {outcome}" for name, outcome in slow.items()][:4],
        )


def _slow_files(snapshot: Snapshot) -> Iterator[tuple[str, str]]:
    for name, part in (("The CUDA driver's library", snapshot.driver), ("NVML", snapshot.nvml)):
        if part and is_slow_to_open(part):
            yield name, part.run.ending
    if libraries := snapshot.libraries:
        for library in libraries.opened.values():
            if library.state == "timeout":
                yield library.soname, library.error or ""
        untried = [soname for n, soname in libraries.required.items() if n not in libraries.opened]
        if untried and libraries.run.state == "ok":
            yield "CUDA", f"no time was left for {listed(untried, 3)}"
    for section in (snapshot.linkage, snapshot.msvc, snapshot.trials, snapshot.xla):
        if section and section.run.state == "timeout":
            yield section.run.step or "A folder on the search path", section.run.ending
    if snapshot.xla_flags and snapshot.xla_flags.run.state == "timeout":
        yield "TensorFlow's own library", snapshot.xla_flags.run.ending
