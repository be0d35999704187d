"""A graph and a session, which every TensorFlow from 1.15 on runs alike and with no Keras."""

from typing import Any


def open_session(tf: Any, graph: Any, device: str) -> Any:
    """Soft placement is how eager TensorFlow and Keras run, so a silent fallback shows here too."""
    v1 = tf.compat.v1
    counts = {"GPU": 0} if device.startswith("CPU") else {}  # avoids a driver that may be broken
    config = v1.ConfigProto(allow_soft_placement=True, device_count=counts)
    session = v1.Session(graph=graph, config=config)
    with graph.as_default():
        session.run(v1.global_variables_initializer())
    graph.finalize()
    return session
