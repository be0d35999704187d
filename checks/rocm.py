"""Builds for AMD's GPUs, which do not use NVIDIA's driver or libraries."""

import re
from collections.abc import Iterator

from tfdoctor.core.model import Finding
from tfdoctor.core.remedies import Advice
from tfdoctor.core.snapshot import Snapshot
from tfdoctor.core.wording import listed
from tfdoctor.diagnosis.registry import Skip, check, platform_variant
from tfdoctor.knowledge.causes import finding
from tfdoctor.knowledge.facts.build import is_rocm

from ._shared import any_build, known

_ROCM_LIBRARY = re.compile(r"lib(amd|hip|hsa|roc|rccl|MIOpen)")


@check("rocm-library-missing", needs=("linkage",), unless=("install-corrupted",))
def rocm_library_missing(snapshot: Snapshot) -> Iterator[Finding]:
    if not is_rocm(snapshot):
        raise Skip("this is not a ROCm build")
    linkage = known(snapshot.linkage, "what TensorFlow links to")
    failed = [library for library in linkage.failed if _ROCM_LIBRARY.match(library.soname)]
    if failed:
        yield finding(
            "rocm-library-missing",
            f"{any_build(snapshot).name} cannot load {listed(each.soname for each in failed)}",
            [f"loader: {failed[0].error}"],
            effect="import-fails",
        )


@platform_variant("gpu-not-found", is_rocm)
def gpu_not_found(snapshot: Snapshot) -> Iterator[Finding]:
    if not snapshot.expect_gpu:
        raise Skip("no GPU was expected (see --expect-gpu)")
    if not known(snapshot.live and snapshot.live.gpus, "only TensorFlow can count AMD's GPUs"):
        advice = "see whether ROCm lists the card, and whether this user may open /dev/kfd"
        yield finding(
            "gpu-not-found",
            "A GPU was expected, but this ROCm build lists none",
            remedies=[Advice(advice, commands=(("rocminfo",),))],
            why="tfdoctor does not examine AMD's driver, so the reason is unknown.",
        )
