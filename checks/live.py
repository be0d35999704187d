"""What went wrong when TensorFlow really ran, where no other check had foreseen it."""

from collections.abc import Iterator
from dataclasses import replace

from tfdoctor.causes import finding
from tfdoctor.facts.build import installed_build
from tfdoctor.facts.gpus import listed_gpus
from tfdoctor.model import Effect, Finding
from tfdoctor.registry import Skip, check
from tfdoctor.remedies import Advice
from tfdoctor.snapshot import Snapshot
from tfdoctor.snapshot.software import Live

from .dependencies import blame_untried

_QUOTED_LINES = 6
_LONGEST_QUOTE = 400


@check("import-failed", unless=("import-fails",))
def import_failed(snapshot: Snapshot) -> Iterator[Finding]:
    live = _live(snapshot)
    if not live.imported:
        yield _explained(snapshot, live, "import-failed", "`import tensorflow`", "import-fails")


@check("listing-failed", unless=("import-fails", "no-gpus", "driver-unresponsive"))
def listing_failed(snapshot: Snapshot) -> Iterator[Finding]:
    live, build = _live(snapshot), installed_build(snapshot)
    if not live.imported:
        raise Skip("the import failed")
    expected = len(listed_gpus(snapshot)) if build and build.flavour == "cuda" else 0
    if live.gpus is None:
        yield _explained(snapshot, live, "listing-failed", "Listing the GPUs", "no-gpus")
    elif expected and not live.gpus:
        summary = f"TensorFlow lists no GPU, although the driver shows it {expected}"
        yield _from_log(live, "no-gpus") or finding("listing-failed", summary, _quotes(live))


@check("training-failed", unless=("import-fails", "first-use-fails"))
def training_failed(snapshot: Snapshot) -> Iterator[Finding]:
    live = _live(snapshot)
    if live.gpus is None or live.run.step == "list":
        raise Skip("TensorFlow did not get as far as training")
    if live.run.state != "ok":
        what = "Starting to train" if live.run.step == "start" else f"The {live.run.step} step"
        yield _explained(snapshot, live, "training-failed", f"{what} on {live.device}", None)


def _live(snapshot: Snapshot) -> Live:
    if snapshot.live is None:
        raise Skip("TensorFlow was not run")
    if snapshot.live.run.state == "interrupted":
        raise Skip("unknown: TensorFlow was interrupted")
    return snapshot.live


def _explained(
    snapshot: Snapshot, live: Live, fallback: str, what: str, effect: Effect | None
) -> Finding:
    run = live.run
    if run.state == "timeout":
        patience = Advice("on a slow disk or a first compilation, try a larger --timeout")
        return finding(fallback, f"{what} gave {run.ending}", _quotes(live), [patience])
    ending = run.ending.partition("\n")[0][:_LONGEST_QUOTE]
    known = _from_log(live, effect)
    if blamed := blame_untried(snapshot, ending, guessing=known is None):
        return blamed
    if known:
        return replace(known, evidence=(*known.evidence, f"seen: {what} failed: {ending}"))
    return finding(fallback, f"{what} failed: {ending}", _quotes(live))


def _from_log(live: Live, effect: Effect | None) -> Finding | None:
    from tfdoctor.logs import explain_text

    for found in explain_text(f"{live.run.output}\n{live.run.error or ''}"):
        # Lines about a missing GPU explain no exception, and are normal on a laptop.
        if found.severity == "error" and (found.effect == "no-gpus") <= (effect == "no-gpus"):
            return replace(found, effect=None)
    return None


def _quotes(live: Live) -> list[str]:
    lines = [line.strip() for line in live.run.output.splitlines() if line.strip(" ^~")]
    return [f"output: {line[:_LONGEST_QUOTE]}" for line in lines[-_QUOTED_LINES:]]
