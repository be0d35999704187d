"""The time budget of a whole run."""

from collections.abc import Sequence

from tfdoctor.training.watch.budget import Budget, fitted
from tfdoctor.training.watch.history import History
from tfdoctor.training.watch.rules.context import Context
from tfdoctor.training.watch.rules.input_wait import hidden_wait, own_loader_share, sees_fetches
from tfdoctor.training.watch.rules.saving import gpu_seconds


def time_budget(histories: Sequence[History], context: Context) -> Budget:
    """Of the process that trained most, which comes first."""
    if not histories:
        return Budget(fitted({}, context.seconds), context.gpu_utilisation(None))
    history = histories[0]
    parts = dict(history.ledger.wall)
    waits = {
        "compute": hidden_wait(history, gpu_seconds(history, context)),
        "python": parts["python"] * own_loader_share(history),
    }
    for part, seconds in waits.items():
        parts[part] -= seconds
        parts["input"] += seconds
    return Budget(
        fitted(parts, context.seconds),
        context.gpu_utilisation(history.ledger.first_step_time),
        input_is_hidden=bool(history.latest.stages) and not sees_fetches(history),
    )
