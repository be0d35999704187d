"""Gets the snapshot that a command's options ask for."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from tfdoctor.bundle import Depth
from tfdoctor.collect import ProbeRun
from tfdoctor.errors import InputError, TfdoctorError
from tfdoctor.interrupts import CtrlC
from tfdoctor.selection import Selection
from tfdoctor.target import Target, find_target
from tfdoctor.wording import shell_word

if TYPE_CHECKING:
    from tfdoctor.snapshot import Snapshot

_STEPS = {
    "import": "Importing TensorFlow",
    "list": "Asking TensorFlow for its GPUs",
    "start": "Starting to train",
    "convolution": "Training a convolution",
    "dense": "Training a dense layer",
    "xla": "Training a step compiled by XLA",
}


def depth_for(quick: bool, selection: Selection, timeout: float) -> Depth:
    return Depth(not quick, not quick and selection.wants("training-failed"), timeout)


def target_options(
    python: str | None, env: str | None, saved: Path | None, expect_gpu: bool, trusted: bool = False
) -> str:
    """For the end of a command that we suggest, so that it examines the same thing."""
    given = {"--python": python, "--env": env, "--snapshot": saved}
    words = [word for name, value in given.items() if value for word in (name, str(value))]
    words += [
        name for name, on in (("--expect-gpu", expect_gpu), ("--trust-target", trusted)) if on
    ]
    return "".join(f" {shell_word(word)}" for word in words)


def choose_source(
    python: str | None, env: str | None, saved: Path | None, trusted: bool
) -> Target | Path:
    """A live target, or the file of a saved snapshot."""
    if saved is None:
        return find_target(python, env, trusted)
    if python is not None or env is not None:
        raise InputError("--snapshot takes the place of --python and --env; give only one")
    return saved


@contextmanager
def probing(target: Target, depth: Depth) -> Iterator[ProbeRun]:
    """Ctrl-C ends only the probe, so that what it has recorded by then can still be judged."""
    with CtrlC() as ctrl_c:
        # First, so that it works while the rest loads.
        run = ProbeRun(target, depth, progress=True, is_interrupted=ctrl_c.was_pressed)
        try:
            from tfdoctor.output import progress

            with progress(f"Examining {target.python}") as show:
                run.on_step = lambda step: show(_STEPS.get(step, step))
                yield run
        finally:
            run.stop()


def examine(source: Target | Path, depth: Depth, expect_gpu: bool) -> "Snapshot":
    """A whole snapshot. Half of one makes a wrong plan, and its unseen faults pass as cured."""
    snapshot = examine_until_stopped(source, depth, expect_gpu)
    require_whole(snapshot, source)
    return snapshot


def require_whole(snapshot: "Snapshot", source: Target | Path) -> None:
    from tfdoctor.facts.completeness import shortfall

    missing = shortfall(snapshot, "plan")
    if missing is None:
        return
    if isinstance(source, Path):
        problem = missing.reason if missing.kind == "incomplete" else "the probe was cut short"
        raise InputError(f"{source} holds too little to judge: {problem}; take a new snapshot")
    if missing.kind == "interrupted":
        raise KeyboardInterrupt
    failures = (f"{name} failed with {error}" for name, error in snapshot.failures.items())
    raise TfdoctorError("; ".join([missing.reason, *failures]))


def examine_until_stopped(source: Target | Path, depth: Depth, expect_gpu: bool) -> "Snapshot":
    if isinstance(source, Path):
        from tfdoctor.snapshot.reading import load_snapshot

        snapshot = load_snapshot(source)
        return replace(snapshot, expect_gpu=expect_gpu, live=snapshot.live if depth.live else None)
    with probing(source, depth) as run:
        import_module("tfdoctor.diagnose").load_checks()  # while the probe works
        text = run.text()
    return replace(run.parse(text), expect_gpu=expect_gpu)
