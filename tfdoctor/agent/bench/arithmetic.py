"""Matrix products and copies. Each figure is the best of its repeats, which a busy host spoils
least."""

import time
from typing import Any, Callable

from .session import open_session

_CPU_SIDE, _GPU_SIDE = 1024, 4096
_GPU_PRODUCTS = 8  # in one run, so that starting it is a small part of the time
_COPIED_VALUES = 1 << 24


def float32_flops(tf: Any, device: str, seconds: float) -> float:
    """Without TensorFloat-32, which newer cards would use and which is another format."""
    config = tf.config.experimental
    if not hasattr(config, "enable_tensor_float_32_execution"):
        return _flops(tf, device, "float32", seconds)
    was_enabled = config.tensor_float_32_execution_enabled()
    config.enable_tensor_float_32_execution(False)
    try:
        return _flops(tf, device, "float32", seconds)
    finally:
        config.enable_tensor_float_32_execution(was_enabled)


def mixed_flops(tf: Any, device: str, seconds: float) -> float:
    """On a GPU, TensorFlow sums float16 products in float32."""
    return _flops(tf, device, "float16", seconds)


def copy_bandwidth(tf: Any, device: str, seconds: float) -> float:
    def build() -> Any:
        with tf.device("/CPU:0"):
            source = tf.Variable(tf.random.uniform((_COPIED_VALUES,)))
        copy = tf.Variable(tf.zeros((_COPIED_VALUES,)))
        return copy.assign(source)[0]

    return _COPIED_VALUES * 4 / _best_time(tf, device, build, seconds)


def _flops(tf: Any, device: str, dtype: str, seconds: float) -> float:
    side, products = (_GPU_SIDE, _GPU_PRODUCTS) if device.startswith("GPU") else (_CPU_SIDE, 1)

    def build() -> Any:
        # A variable, so that the product cannot be worked out ahead as a constant.
        factor = tf.Variable(tf.cast(tf.random.normal((side, side), stddev=side**-0.5), dtype))
        product = factor
        for _ in range(products):
            product = tf.matmul(product, factor)
        return product[0, 0]

    return 2 * side**3 * products / _best_time(tf, device, build, seconds)


def _best_time(tf: Any, device: str, build: Callable[[], Any], seconds: float) -> float:
    """Fetching one value waits for the device to finish."""
    graph = tf.Graph()
    with graph.as_default(), tf.device("/" + device):
        tf.compat.v1.set_random_seed(0)  # TF_DETERMINISTIC_OPS demands a seed
        value = build()
    with open_session(tf, graph, device) as session:
        session.run(value)
        best, end = float("inf"), time.perf_counter() + seconds
        while best == float("inf") or time.perf_counter() < end:
            started = time.perf_counter()
            session.run(value)
            best = min(best, time.perf_counter() - started)
    return best
