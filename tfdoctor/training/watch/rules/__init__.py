"""Pure functions from one process's history to a finding."""

from tfdoctor.training.watch.history import History
from tfdoctor.training.watch.rules import heap, repeats, sizes, threads
from tfdoctor.training.watch.rules.context import Context, Judgement

# The likeliest root cause comes first.
RULES = {
    "worker-leak": repeats.worker_leak,
    "graph-growth": repeats.graph_growth,
    "function-retracing": repeats.function_retracing,
    "oversized-batch": sizes.oversized_batch,
    "oversized-tensor": sizes.oversized_tensor,
    "thread-oversubscription": threads.thread_oversubscription,
    "host-memory-leak": heap.host_memory_leak,
}
NAMED_LEAKS = ("worker-leak", "graph-growth", "function-retracing")


def judge(history: History, context: Context) -> list[Judgement]:
    return [judgement for rule in RULES.values() if (judgement := rule(history, context))]
