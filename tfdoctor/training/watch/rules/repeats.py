"""Work that should be done once, but is done again and again: the leaks that have a name."""

from msgspec.structs import asdict

from tfdoctor.core.remedies import Advice
from tfdoctor.core.wording import MIB, counted, size
from tfdoctor.knowledge.causes import finding
from tfdoctor.training.watch.history import History
from tfdoctor.training.watch.messages import Operations, Recurrence, Traces, Workers
from tfdoctor.training.watch.rules.context import Context, Judgement, duration
from tfdoctor.training.watch.rules.heap import heap_evidence

FEWEST_ROUNDS = 4
_FEWEST_TIMES = 5
_SURE_TIMES = 20
_RETRACING_CAUSES = {
    "value": (
        "argument {argument} is a Python value, which went from {change}",
        "Pass {argument} as a tensor or a tf.Variable.",
    ),
    "shape": (
        "the shape of argument {argument} went from {change}",
        "Pad the input to one shape, or give the function an input_signature with None in it.",
    ),
    "object": (
        "argument {argument} is another Python object at each call",
        "Pass the tensors that {argument} holds, or the same object each time.",
    ),
    "function": (
        "the same code is wrapped in a new tf.function each time",
        "Make the function, or compile the model, once and outside the loop.",
    ),
}


def graph_growth(history: History, context: Context) -> Judgement | None:
    steps = history.latest.steps
    growing = [each for each in history.latest.operations if _graph_grows(each, steps)]
    if not growing:
        return None
    # Keras adds most of a model's operations in fit(), but the mistake is where it was built.
    culprit = max(growing, key=lambda each: (not each.by_keras, each.times, each.amount))
    total = sum(each.amount for each in growing)
    evidence = [
        f"rate: this line added {counted(culprit.amount, 'operation')} to one graph, on"
        f" {culprit.times} occasions in {counted(culprit.last - culprit.first, 'step')}",
        *heap_evidence(history, context),
    ]
    remedies = []
    if history.latest.rebuilds >= _FEWEST_TIMES - 1:
        evidence.append(f"models: {history.latest.rebuilds} were built into the same graph")
        text = "Call clear_session() or reset_default_graph() before each new model is built."
        remedies.append(Advice(text, "program"))
    summary = f"The graph has gained {total} operations since it began to run, and keeps them all"
    # It becomes an error if memory or the graph's size limit ends the program.
    found = finding(
        "graph-growth", summary, evidence, remedies, severity="warning", location=culprit.line
    )
    return Judgement(found, _graph_surely_grows(culprit))


def function_retracing(history: History, context: Context) -> Judgement | None:
    steps = history.latest.steps
    traces = next((each for each in history.latest.traces if _retraces(each, steps)), None)
    if traces is None:
        return None
    evidence = [f"rate: {traces.amount} traces in {counted(steps - traces.first, 'step')}"]
    remedies = []
    if traces.cause in _RETRACING_CAUSES:
        cause, cure = (text.format_map(asdict(traces)) for text in _RETRACING_CAUSES[traces.cause])
        evidence.append(f"cause: {cause}")
        remedies.append(Advice(cure, "program"))
    evidence += heap_evidence(history, context)
    summary = f"The tf.function {traces.function} was traced {traces.amount} times"
    found = finding("function-retracing", summary, evidence, remedies, location=traces.line)
    return Judgement(found, _surely_retraces(traces))


def worker_leak(history: History, context: Context) -> Judgement | None:
    latest = history.latest
    piling = [each for each in history.workers if _piles_up(each, latest.rounds)]
    if not piling:
        return None
    workers = max(piling, key=lambda each: each.amount)
    unit = "epoch" if latest.epochs * 2 > latest.rounds else "step"
    span = workers.last - workers.first
    rate = workers.amount * (workers.times - 1) / workers.times / span
    evidence = [f"rate: {rate:.2g} more with each {unit}", *_tree_growth(history, context)]
    remedies = []
    if workers.by_keras:
        evidence.append("cause: this call has use_multiprocessing=True")
    else:
        text = "Start the workers once, or close and join each pool when its work is done."
        remedies.append(Advice(text, "program"))
    summary = f"{workers.amount} worker processes have piled up over {counted(span + 1, unit)}"
    found = finding("worker-leak", summary, evidence, remedies, location=workers.line)
    # A pool that starts its workers on demand adds one at each of its first steps.
    on_demand = unit == "step" and span < 3 * workers.times and workers.times <= 64
    return Judgement(found, workers.times >= 6 and not on_demand)


def _goes_on(recurrence: Recurrence, now: int, fewest: int) -> bool:
    """It has come back through much of the run, and the next time is not overdue."""
    span = recurrence.last - recurrence.first
    if recurrence.times < fewest or span < now / 3:
        return False
    return now - recurrence.last <= max(2 * span / (recurrence.times - 1) + 1, span / 10)


def _graph_grows(operations: Operations, steps: int) -> bool:
    fewest = 8 if operations.by_keras else _FEWEST_TIMES  # one fit() builds in several stages
    return _graph_surely_grows(operations) or _goes_on(operations, steps, fewest)


def _graph_surely_grows(operations: Operations) -> bool:
    """Loading weights one by one also adds operations between runs, but does nothing else."""
    return operations.amid_work >= _SURE_TIMES or operations.times >= 2000


def _retraces(traces: Traces, steps: int) -> bool:
    fewest = 10 if traces.cause == "shape" else _FEWEST_TIMES  # a few shapes are often intended
    return _surely_retraces(traces) or _goes_on(traces, steps, fewest)


def _surely_retraces(traces: Traces) -> bool:
    return traces.times >= (2 * _SURE_TIMES if traces.cause == "shape" else _SURE_TIMES)


def _piles_up(workers: Workers, rounds: int) -> bool:
    """Healthy pools come and go, so those alive are all young."""
    return workers.amount * 4 >= workers.started and _goes_on(workers, rounds, FEWEST_ROUNDS)


def _tree_growth(history: History, context: Context) -> list[str]:
    """From the first sample with workers to the fullest, over all of the program's processes."""
    start = history.by_step.points[0].time if history.by_step.points else 0.0
    samples = [each for each in context.samples if start <= each.time <= history.latest.time]
    if not samples:
        return []
    first, top = samples[0], max(samples, key=lambda sample: sample.memory)
    amount, seconds = top.memory - first.memory, top.time - first.time
    if amount < MIB:
        return []
    return [
        f"memory: all processes together grew by {size(amount)} in {duration(seconds)}",
        *context.forecast(amount, seconds),
    ]
