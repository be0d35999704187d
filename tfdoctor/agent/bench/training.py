"""Trains a small convolutional classifier for a given time."""

import math
import statistics
import time
from typing import Any, Callable, List, Optional

from ..shared.common import Facts
from ..shared.memory import Heap, read_sizes
from . import workload
from .cpu_contention import Crowding
from .session import open_session

EPOCHS = 10


class _Trainer:
    def __init__(self, tf: Any, device: str, batch_size: int) -> None:
        self._tf = tf
        v1 = tf.compat.v1
        graph = tf.Graph()
        with graph.as_default(), tf.device("/" + device):
            v1.set_random_seed(0)
            images = v1.placeholder("float32", (batch_size, *workload.IMAGE))
            labels = v1.placeholder("float32", (batch_size, workload.CLASSES))
            self._loss = workload.loss(tf, workload.new_weights(tf), images, labels)
            self._update = v1.train.AdamOptimizer(1e-3).minimize(self._loss)
        self._feeds = [{images: x, labels: y} for x, y in workload.batches(batch_size)]
        self._steps = 0
        self.session = open_session(tf, graph, device)

    def train(self, steps: int) -> float:
        """The seconds that it took."""
        started = time.perf_counter()
        for _ in range(steps):
            self._steps += 1
            feed = self._feeds[self._steps % workload.BATCHES]
            self.session.run([self._loss, self._update], feed)
        return time.perf_counter() - started

    def loss(self) -> Optional[float]:
        """Over all of the data. None where it is not a number."""
        total = sum(float(self.session.run(self._loss, feed)) for feed in self._feeds)
        return total / workload.BATCHES if math.isfinite(total) else None

    def convolution_devices(self) -> List[str]:
        """Where a step's convolutions really run, read from the graphs that TensorFlow executes."""
        v1 = self._tf.compat.v1
        executed, options = v1.RunMetadata(), v1.RunOptions(output_partition_graphs=True)
        self.session.run(self._update, self._feeds[0], options=options, run_metadata=executed)
        nodes = [node for graph in executed.partition_graphs for node in graph.node]
        return sorted({node.device.rpartition("device:")[2] for node in nodes if "Conv" in node.op})


def measure(
    tf: Any, device: str, is_gpu: bool, seconds: float, progress: Callable[[float, str], None]
) -> Facts:
    progress(0.0, "building the model")
    batch_size = workload.batch_size(is_gpu)
    started = time.perf_counter()
    trainer = _Trainer(tf, device, batch_size)
    startup = time.perf_counter() - started
    with trainer.session:
        first_step = trainer.train(1)
        result: Facts = {"ran_on": trainer.convolution_devices(), "loss_before": trainer.loss()}
        result.update(_run_epochs(trainer, seconds, progress), loss_after=trainer.loss())
    rates = result.pop("rates")
    typical = statistics.median(rates)
    return dict(
        result,
        device=device,
        workload=workload.NAME,
        batch_size=batch_size,
        startup_seconds=startup,
        compile_seconds=max(first_step - 1 / typical, 0.0),
        steps_per_second=typical,
        steps_per_second_low=min(rates),
        steps_per_second_high=max(rates),
        threads=read_sizes("/proc/self/status").get("Threads"),
    )


def _run_epochs(trainer: _Trainer, seconds: float, progress: Callable[[float, str], None]) -> Facts:
    """The warm-up lasts as long as an epoch should, which gives the steps in one."""
    steps, warm_up = 0, 0.0
    while warm_up < seconds / (EPOCHS + 1):
        steps, warm_up = steps + 1, warm_up + trainer.train(1)
    heap, rates, heaps = Heap(), [], []
    crowding = Crowding()
    cpu_before = time.process_time()
    for epoch in range(EPOCHS):
        progress(epoch / EPOCHS, f"epoch {epoch + 1} of {EPOCHS}")
        rates.append(steps / trainer.train(steps))
        heaps.append(heap.in_use())
    return {
        "rates": rates,
        "steps": steps * EPOCHS,
        "cpu_seconds_per_step": (time.process_time() - cpu_before) / (steps * EPOCHS),
        "other_cpu_share": crowding.share(),
        "heap_by_epoch": [] if None in heaps else heaps,
    }
