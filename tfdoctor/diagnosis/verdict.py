"""Will TensorFlow import, and how many GPUs will it list? What was observed outranks the rest."""

from collections.abc import Iterable
from dataclasses import replace

from tfdoctor.core.model import Finding, Verdict
from tfdoctor.core.snapshot import Snapshot
from tfdoctor.knowledge.facts.build import installed_build, is_shadowed
from tfdoctor.knowledge.facts.gpus import listed_gpus
from tfdoctor.knowledge.facts.machine import on_macos
from tfdoctor.knowledge.facts.ulimits import gpu_needs, maybe_too_low


def give_verdict(snapshot: Snapshot, findings: Iterable[Finding]) -> Verdict:
    """`findings` are all that the checks made of this snapshot, whatever the user chose to see."""
    live = snapshot.live
    if live and live.gpus is not None:
        return Verdict(True, live.gpus, "observed")
    if live and live.run.state in ("failed", "crashed", "limited"):
        return Verdict(live.imported, 0, "observed")
    effects = {finding.effect for finding in findings}
    if live and live.imported:
        hung = live.run.state == "timeout"
        gpus = None if hung else _predicted_gpus(snapshot, "no-gpus" in effects)
        return Verdict(True, gpus, "observed" if hung else "predicted")
    if snapshot.tensorflow is None:
        return Verdict(None, None, "predicted")
    if "import-fails" in effects or installed_build(snapshot) is None or is_shadowed(snapshot):
        return Verdict(False, 0, "predicted")
    gpus = _predicted_gpus(snapshot, "no-gpus" in effects)
    examined = snapshot.packages is not None and snapshot.trials and snapshot.trials.run.state
    if (
        "import-may-fail" in effects
        or examined in (None, False, "interrupted", "crashed")
        or (live and live.run.state == "timeout")
        or (snapshot.tensorflow.plugins and not on_macos(snapshot))  # the import loads them
    ):
        return Verdict(None, 0 if gpus == 0 else None, "predicted")
    return Verdict(True, gpus, "predicted")


def against_observation(snapshot: Snapshot, finding: Finding) -> Finding | None:
    """The finding as it stands once TensorFlow has had its say; None where that refutes it."""
    live = snapshot.live
    if live is None or finding.effect is None:
        return finding
    if finding.effect.startswith("import") and live.imported:
        evidence = (*finding.evidence, "seen: TensorFlow imported all the same")
        return replace(finding, severity="warning", effect=None, evidence=evidence)
    trained_on_gpu = live.gpus and live.run.state == "ok" and "xla" in live.trained
    refuted = live.gpus if finding.effect == "no-gpus" else trained_on_gpu
    return None if refuted else finding


def _predicted_gpus(snapshot: Snapshot, ruled_out: bool) -> int | None:
    build, driver, libraries = installed_build(snapshot), snapshot.driver, snapshot.libraries
    if build is None or (snapshot.tensorflow and snapshot.tensorflow.plugins):
        return None  # a plugin brings devices of its own
    if ruled_out or build.flavour == "cpu":
        return 0
    if build.flavour != "cuda" or driver is None:
        return None
    if driver.devices is None:
        failed = driver.init or (driver.library and not driver.library.loaded)
        return 0 if failed or driver.run.state == "crashed" else None
    if not listed_gpus(snapshot):
        return 0
    nvml_unknown = build.has("needs-nvml") and (snapshot.nvml is None or snapshot.nvml.init is None)
    if libraries is None or nvml_unknown or libraries.required.keys() - libraries.opened.keys():
        return None
    required = [libraries.opened[name] for name in libraries.required]
    if any(library.was_hindered and not library.refusal for library in required):
        return None
    if not all(library.loaded for library in required):
        return 0
    return None if maybe_too_low(snapshot, gpu_needs(snapshot)) else len(listed_gpus(snapshot))
