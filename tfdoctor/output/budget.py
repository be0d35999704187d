"""The time budget in words, and as bars of text."""

from tfdoctor.training.watch.budget import PARTS, Budget
from tfdoctor.training.watch.rules.context import seconds_text

_TEXT_WIDTH = 40  # of the label and the figures beside a bar
_LABELS = {
    "startup": "start-up",
    "input": "input wait",
    "compute": "compute",
    "callbacks": "callbacks",
    "python": "own Python",
    "other": "other time",
}
HIDDEN_INPUT = "some waits for input count as compute, since each step fetches its own batch"


def shown_parts(budget: Budget) -> list[tuple[str, str, float]]:
    """The name, seconds as text, and share of each part."""
    total = budget.total or 1
    return [(part, seconds_text(budget.parts[part]), budget.parts[part] / total) for part in PARTS]


def utilisation(budget: Budget) -> str | None:
    share = budget.gpu_utilisation
    return None if share is None else f"{share:.0%} on average, counting all users of the card"


def budget_rows(budget: Budget, width: int, block: str) -> list[tuple[str, str]]:
    """Each bar begins where the last one ends, so together they span the run."""
    columns, done = max(width - _TEXT_WIDTH, 16), 0.0
    rows: list[tuple[str, str]] = []
    for part, seconds, share in shown_parts(budget):
        start, end = round(done * columns), round((done + share) * columns)
        bar = "".join(block if start <= column < end else "." for column in range(columns))
        done += share
        if share >= 0.0005:
            rows.append((_LABELS[part], f"{bar} {share:4.0%} {seconds:>8}"))
    if budget.input_is_hidden:
        rows.append(("not measured", HIDDEN_INPUT))
    if busy := utilisation(budget):
        rows.append(("GPU busy", busy))
    return rows
