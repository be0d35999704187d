"""The small convolutional classifier that every part trains, and its data."""

from typing import Any, List, Tuple

# Stored results name their workload. Change this with the model, the data or the batch sizes.
NAME = "convnet-1"
_CPU_BATCH, _GPU_BATCH = 32, 512
_SIDE, _COLOURS = 32, 3
IMAGE = (_SIDE, _SIDE, _COLOURS)
CLASSES, BATCHES = 10, 8
FILTERS = (16, 32)
_FEATURES = (_SIDE >> len(FILTERS)) ** 2 * FILTERS[-1]


def batch_size(is_gpu: bool) -> int:
    return _GPU_BATCH if is_gpu else _CPU_BATCH


def new_weights(tf: Any) -> List[Any]:
    """A kernel and a bias for each convolution, and then the dense layer."""
    shapes: List[Tuple[int, ...]] = []
    for depth, filters in zip((_COLOURS, *FILTERS), FILTERS):
        shapes += [(3, 3, depth, filters), (filters,)]
    shapes.append((_FEATURES, CLASSES))
    return [tf.Variable(tf.random.normal(shape, stddev=0.05)) for shape in shapes]


def loss(tf: Any, weights: List[Any], images: Any, labels: Any) -> Any:
    features = images
    for kernel, bias in zip(weights[0::2], weights[1::2]):
        features = tf.nn.conv2d(features, kernel, [1, 1, 1, 1], "SAME")
        features = tf.nn.max_pool2d(tf.nn.relu(tf.nn.bias_add(features, bias)), 2, 2, "SAME")
    logits = tf.matmul(tf.reshape(features, (-1, _FEATURES)), weights[-1])
    return tf.reduce_mean(-tf.reduce_sum(labels * tf.nn.log_softmax(logits), axis=1))


def batches(size: int) -> List[Tuple[Any, Any]]:
    """Each class is a fixed pattern under noise. Smoothed labels keep the loss away from zero."""
    import numpy  # TensorFlow's own requirement

    random = numpy.random.RandomState(0)
    patterns = random.randn(CLASSES, *IMAGE)
    made = []
    for _ in range(BATCHES):
        classes = random.randint(CLASSES, size=size)
        images = patterns[classes] + random.randn(size, *IMAGE)
        labels = numpy.eye(CLASSES)[classes] * 0.9 + 0.1 / CLASSES
        made.append((images.astype("float32"), labels.astype("float32")))
    return made
