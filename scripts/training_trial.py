"""Trains, saves and reloads a Keras model, then prints the files of all imported modules.

try_releases.py runs this in each trial environment, which may have Python 3.6.
"""

import inspect
import os
import sys
import tempfile


def main() -> None:
    import numpy
    import tensorflow as tf

    layers = tf.keras.layers
    model = tf.keras.Sequential(
        [layers.Conv1D(4, 3, input_shape=(8, 2)), layers.LSTM(4), layers.Dense(1)]
    )
    model.compile(optimizer="adam", loss="mse")
    inputs = numpy.random.RandomState(0).rand(64, 8, 2).astype("float32")
    losses = model.fit(inputs, inputs.sum(axis=(1, 2)), epochs=3, verbose=0).history["loss"]
    if not losses[-1] < losses[0]:
        sys.exit(f"the loss did not fall: {losses}")
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "model.h5")
        model.save(path)
        tf.keras.models.load_model(path, compile=False).predict(inputs, verbose=0)
    for module in list(sys.modules.values()):
        print(inspect.getattr_static(module, "__file__", None))  # a lazy module would load itself


if __name__ == "__main__":
    main()
