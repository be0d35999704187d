"""The findings for a healthy install that hits a timeout or a ulimit, in `check` and `bench`."""

from collections.abc import Iterable, Mapping

from tfdoctor.core.model import Effect, Finding, Severity
from tfdoctor.core.remedies import Advice
from tfdoctor.core.snapshot.machine import Ulimit
from tfdoctor.core.snapshot.native import Run
from tfdoctor.core.wording import LONGEST_QUOTE, listed, size
from tfdoctor.knowledge.causes import finding

# The option of `ulimit`, the size of its unit, and what it limits.
_LIMITS = {
    "address_space": ("-v", 1024, "address space"),
    "data": ("-d", 1024, "data memory"),
    "open_files": ("-n", 1, "open files"),
    "cpu_seconds": ("-t", 1, "seconds of CPU time"),
}
_QUOTED_LINES = 6


def too_slow(what: str, run: Run) -> Finding:
    """TensorFlow itself gave no answer. It may hang, so this must not pass."""
    summary = f"{what} is slow: it did not finish in {run.waited or 0:g} s"
    return finding("too-slow-to-answer", summary, last_lines(run), severity="error")


def last_lines(run: Run) -> list[str]:
    lines = [line.strip() for line in run.output.splitlines() if line.strip(" ^~")]
    return [f"output: {line[:LONGEST_QUOTE]}" for line in lines[-_QUOTED_LINES:]]


def limit_too_low(
    ulimits: Mapping[str, Ulimit],
    names: Iterable[str],
    harm: str,
    evidence: Iterable[str] = (),
    severity: Severity = "error",
    effect: Effect | None = None,
) -> Finding:
    """`harm` ends a sentence that starts with the limits of these `names`."""
    exceeded = {name: ulimits[name] for name in names if name in ulimits and name in _LIMITS}
    settings = listed(_setting(name, limit.soft) for name, limit in exceeded.items())
    return finding(
        "process-limit-too-low",
        f"{settings or 'A limit'} {harm}",
        [*(f"limit: {amount(name, limit.soft)}" for name, limit in exceeded.items()), *evidence],
        [_advice_to_raise(name, limit) for name, limit in exceeded.items()],
        severity=severity,
        effect=effect,
    )


def amount(name: str, count: int) -> str:
    _, unit, what = _LIMITS[name]
    return f"{count} {what}" if unit == 1 else f"{size(count)} of {what}"


def _setting(name: str, value: int) -> str:
    option, unit, _ = _LIMITS[name]
    return f"`ulimit {option} {value // unit}`"


def _advice_to_raise(name: str, limit: Ulimit) -> Advice:
    option = _LIMITS[name][0]
    if limit.hard is None or limit.hard > limit.soft:
        command = ("ulimit", "-S", option, "hard")
        return Advice("raise the limit in the shell that starts TensorFlow", commands=(command,))
    return Advice(
        f"take `ulimit {option}` out of your profile or job script, and open a new shell; "
        "if the site sets it, ask for more, or work in a job and not on the login node"
    )
