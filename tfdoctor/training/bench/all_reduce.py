"""An all-reduce that hangs or gives a wrong sum. The advice follows what the retry showed."""

from tfdoctor.agent.bench.mirrored import NO_PEER_TO_PEER
from tfdoctor.core.model import Finding
from tfdoctor.core.remedies import Advice, Remedy, SetVariable
from tfdoctor.core.wording import listed
from tfdoctor.knowledge.causes import finding
from tfdoctor.training.bench.variants import MirroredAttempt

HANGS, INCORRECT = "all-reduce-hangs", "all-reduce-incorrect"
((_VARIABLE, _VALUE),) = NO_PEER_TO_PEER.items()
_SETTING = f"{_VARIABLE}={_VALUE}"
_AVOID_PEER_TO_PEER = (
    SetVariable(
        f"Set {_SETTING}. NCCL then sends data through host memory, which can be slower.",
        _VARIABLE,
        _VALUE,
    ),
    Advice(
        "Have an administrator look at the IOMMU and at PCIe ACS, which are the usual reasons why "
        "direct transfers between GPUs fail. A virtual machine needs ACS, so it stays on there.",
        "admin",
        alternative=True,
    ),
)
_NARROW_DOWN = (
    Advice(
        "Run your program with NCCL_DEBUG=INFO to see how far NCCL gets. With more than two GPUs, "
        "try pairs of them with CUDA_VISIBLE_DEVICES to find a bad card or link."
    ),
    Advice(
        "To try without NCCL, pass cross_device_ops=tf.distribute.ReductionToOneDevice() to "
        "MirroredStrategy.",
        "program",
        alternative=True,
    ),
)


def all_reduce_fault(
    attempt: MirroredAttempt | None, retry: MirroredAttempt | None
) -> Finding | None:
    if attempt is None or not (attempt.hung or attempt.sum_is_wrong):
        return None
    devices = listed(attempt.devices)
    evidence = ["alone: each device computes its gradients without the others"]
    remedies: tuple[Remedy, ...] = _NARROW_DOWN if attempt.nccl else ()
    if retry and retry.together:
        evidence.append(f"retry: with {_SETTING}, the sum is right and training runs")
        remedies = _AVOID_PEER_TO_PEER
    elif retry:
        evidence.append(f"retry: with {_SETTING}, it does not work either")
    elif attempt.nccl and attempt.peer_to_peer_off:
        evidence.append(f"setting: {_SETTING} is already set")
    if attempt.sum_is_wrong:
        summary = f"An all-reduce across {devices} gives a wrong sum"
        return finding(INCORRECT, summary, evidence, remedies)
    summary = f"An all-reduce across {devices} did not finish in {attempt.run.waited or 0:.0f} s"
    return finding(HANGS, summary, [f"step: {attempt.run.step}", *evidence], remedies)
