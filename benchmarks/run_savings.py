"""Follows the advice of each finding on slowness, and compares the real saving with the predicted.

    python benchmarks/run_savings.py --python PYTHON_WITH_TENSORFLOW [--rounds 3] [CASE...]

Each program runs once under `tfdoctor run`, which predicts the saving. Then it runs without
tfdoctor, with and without the change that the finding asks for. The fastest of the rounds counts,
because other programs can only slow a run down. Use a machine with nothing else to do.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

AIM = 2
TFDOCTOR = str(Path(sys.executable).with_name("tfdoctor"))
# The import and the exit are the same with and without the cure, and only add noise.
START = """
import time
import numpy as np
import tensorflow as tf

began, cpu = time.perf_counter(), time.process_time()
layers = tf.keras.layers

def dense_model(**options):
    hidden = [layers.Dense(64, "relu") for _ in range(3)]
    model = tf.keras.Sequential([tf.keras.Input((20,)), *hidden, layers.Dense(1)])
    model.compile("adam", "mse", **options)
    return model

def fit_convolutions(epochs):
    hidden = [layers.Conv2D(24, 3, activation="relu") for _ in range(3)]
    hidden += [layers.Flatten(), layers.Dense(1)]
    model = tf.keras.Sequential([tf.keras.Input((28, 28, 1)), *hidden])
    model.compile("adam", "mse")
    model.fit(np.random.rand(640, 28, 28, 1), np.ones(640), epochs=epochs, verbose=0)

x, y = np.random.rand(1280, 20).astype("float32"), np.ones((1280, 1), "float32")
"""
END = "\nprint(time.perf_counter() - began, time.process_time() - cpu)\n"


class Case(NamedTuple):
    finding: str
    program: str
    fault: str
    cure: str


CASES = {
    "sequence": Case(
        "input-bound",
        """
        class Files(tf.keras.utils.PyDataset):
            def __len__(self):
                return 40

            def __getitem__(self, index):
                time.sleep(0.06)
                return x[:32], y[:32]

        dense_model().fit(Files(workers=1), epochs=4, verbose=0)
        """,
        "workers=1",
        "workers=16",
    ),
    "map": Case(
        "input-bound",
        """
        def read(index):
            time.sleep(0.004)
            return x[index]

        def load(index):
            return tf.ensure_shape(tf.numpy_function(read, [index], tf.float32), [20]), [1.0]

        data = tf.data.Dataset.range(800).map(load).batch(32)
        dense_model().fit(data, epochs=3, verbose=0)
        """,
        "map(load).batch(32)",
        "map(load, num_parallel_calls=16).batch(32).prefetch(tf.data.AUTOTUNE)",
    ),
    "decoding": Case(
        "input-bound",
        """
        picture = tf.io.encode_png(np.random.randint(0, 9, (400, 400, 3), "uint8"))

        def decode(file):
            return tf.reshape(tf.image.resize(tf.io.decode_png(file, 1), (4, 5)), [20]), [1.0]

        data = tf.data.Dataset.from_tensors(picture).repeat(320).map(decode).batch(32)
        dense_model().fit(data, epochs=16, verbose=0)
        """,
        "map(decode)",
        "map(decode).cache()",
    ),
    "own-loop": Case(
        "eager-training",
        """
        model = dense_model()

        def step(batch, targets):
            with tf.GradientTape() as tape:
                loss = tf.reduce_mean((model(batch) - targets) ** 2)
            weights = model.trainable_weights
            model.optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights))

        for batch in tf.data.Dataset.from_tensor_slices((x, y)).batch(32).repeat(8):
            step(*batch)
        """,
        "def step",
        "@tf.function\ndef step",
    ),
    "run-eagerly": Case(
        "eager-training",
        "dense_model(run_eagerly=True).fit(x, y, epochs=7, verbose=0)",
        "run_eagerly=True",
        "",
    ),
    "predict": Case(
        "predict-in-loop",
        """
        model = dense_model()
        for row in x[:150]:
            model.predict(row[None], verbose=0)
        """,
        "predict(row[None], verbose=0)",
        "predict_on_batch(row[None])",
    ),
    "float64": Case(
        "slow-precision",
        'tf.keras.backend.set_floatx("float64")\nfit_convolutions(6)',
        "float64",
        "float32",
    ),
    "float16": Case(
        "slow-precision",
        'tf.keras.mixed_precision.set_global_policy("mixed_float16")\nfit_convolutions(4)',
        "mixed_float16",
        "float32",
    ),
}


def measure(case: Case, python: str, rounds: int, folder: Path) -> tuple[float | None, float]:
    """The predicted saving, if there was a finding, and the real one."""
    slow, cured, report = folder / "slow.py", folder / "cured.py", folder / "report.json"
    program = dedent(case.program)
    slow.write_text(START + program + END)
    cured.write_text(START + program.replace(case.fault, case.cure) + END)
    seconds([TFDOCTOR, "run", "--format", "json", "-o", report, "--", python, slow])
    predicted = json.loads(report.read_text())["run"]["savings"].get(case.finding)
    times = [(*seconds([python, slow]), *seconds([python, cured])) for _ in range(rounds)]
    wall, cpu, cured_wall, cured_cpu = map(min, zip(*times, strict=True))
    saved = wall - cured_wall
    # A program that never sleeps saves more wall time than CPU time only on a busy machine.
    return predicted, saved if "sleep(" in program else min(saved, cpu - cured_cpu)


def seconds(command: list[str | Path]) -> list[float]:
    return list(map(float, subprocess.check_output(command, stderr=subprocess.DEVNULL).split()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("--python", required=True)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(sorted(unknown))}")
    misses = 0
    for name in options.cases or CASES:
        with tempfile.TemporaryDirectory() as folder:
            predicted, real = measure(CASES[name], options.python, options.rounds, Path(folder))
        is_near = predicted is not None and real / AIM <= predicted <= real * AIM
        misses += not is_near
        said = "no finding" if predicted is None else f"predicted {predicted:.1f} s"
        print(f"{name:12} {said}, real {real:.1f} s{'' if is_near else ': missed'}", flush=True)
    sys.exit(bool(misses))


if __name__ == "__main__":
    main()
