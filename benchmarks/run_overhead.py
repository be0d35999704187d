"""Measures what `tfdoctor run` adds to a training run, with the watcher's own CPU time.

    python benchmarks/run_overhead.py --python /path/to/a/python/with/tensorflow [--seconds 60]

On a shared machine, equal runs differ by more than the overhead, so comparing two runs says little.
The watched program therefore times each of the hook's wrappers, without the function inside it.
The clocks' own cost is measured beside each wrapper, and taken off.
To the rest is added all CPU time of tfdoctor's own processes, as if the program had to wait for it.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

AIM = 0.02
TFDOCTOR = str(Path(sys.executable).with_name("tfdoctor"))
START = """
import json, os, sys, time
from time import perf_counter, thread_time
from threading import get_ident

seconds = float(sys.argv[1])
spent = {"hook": time.process_time(), "clocks": 0}  # so far, loading the hook and Python's start
entered = {}

# Each stretch inside the hook counts by the lesser of two clocks: wall time includes waits for
# a CPU, and the CPU clock is slow to read.
def timed(function, account="hook"):
    def outer(*arguments, **keywords):
        entered[get_ident()] = thread_time(), perf_counter()
        try:
            return function(*arguments, **keywords)
        finally:
            leave(perf_counter(), account)
    return outer

def untimed(function, account="hook"):
    def inner(*arguments, **keywords):
        leave(perf_counter(), account)
        try:
            return function(*arguments, **keywords)
        finally:
            entered[get_ident()] = thread_time(), perf_counter()
    return inner

def leave(now, account):
    cpu, wall = entered.pop(get_ident(), (0, now))
    spent[account] += min(now - wall, thread_time() - cpu)

def timed_replace(hook, owner, name, wrap):
    def with_clocks(original):
        # The control: the same clocks around no wrapper. It runs second, so if anything it is fast.
        control = timed(untimed(original, "clocks"), "clocks")
        return timed(wrap(untimed(control)))
    replace(hook, owner, name, with_clocks)

patching = sys.modules["_tfdoctor_hook.hook.patching"]
replace, patching.Hook.replace = patching.Hook.replace, timed_replace
patching.ImportWatcher.find_spec = timed(patching.ImportWatcher.find_spec)

import numpy as np
import tensorflow as tf

layers = tf.keras.layers

def repeat(work):
    while time.process_time() < seconds:
        work()
"""
PROGRAMS = {
    "convolutions": """
model = tf.keras.Sequential([
    tf.keras.Input((28, 28, 1)), layers.Conv2D(16, 3, activation="relu"), layers.MaxPool2D(),
    layers.Conv2D(32, 3, activation="relu"), layers.Flatten(), layers.Dense(10),
])
model.compile("adam", "mse")
x, y = np.random.rand(3200, 28, 28, 1).astype("float32"), np.ones((3200, 10), "float32")
repeat(lambda: model.fit(x, y, epochs=3, validation_split=0.1, verbose=0))
""",
    "small-fit": """
model = tf.keras.Sequential([tf.keras.Input((16,)), layers.Dense(32, "relu"), layers.Dense(1)])
model.compile("adam", "mse")
x = np.random.rand(32000, 16).astype("float32")
repeat(lambda: model.fit(x, x[:, 0], epochs=2, verbose=0))
""",
    "small-batches": """
model = tf.keras.Sequential([tf.keras.Input((16,)), layers.Dense(32, "relu"), layers.Dense(1)])
model.compile("adam", "mse")
x = np.random.rand(32, 16).astype("float32")
repeat(lambda: [model.train_on_batch(x, x[:, 0]) for _ in range(100)])
""",
    "small-loop": """
model = tf.keras.Sequential([tf.keras.Input((64,)), layers.Dense(256, "relu"), layers.Dense(1)])
optimizer = tf.keras.optimizers.Adam()
data = tf.data.Dataset.from_tensors(tf.ones((128, 64))).repeat(1000)

@tf.function
def step(batch):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(model(batch) ** 2)
    optimizer.apply(tape.gradient(loss, model.trainable_weights), model.trainable_weights)
    return loss

repeat(lambda: [step(batch) for batch in data])
""",
}
END = """
timed(sys.modules["_tfdoctor_hook.hook.recorder"]._send_last_message)()
print(json.dumps({**spent, "cpu": time.process_time()}), flush=True)
os._exit(0)  # the time that TensorFlow takes to shut down varies by more than the overhead
"""


def measure(python: str, source: str, seconds: float, folder: Path) -> dict[str, float]:
    program, report = folder / "train.py", folder / "report.json"
    program.write_text(START + source + END)
    command = [TFDOCTOR, "run", "--format", "json", "-o", report, "--", python, program]
    before, started = os.times(), time.perf_counter()
    done = subprocess.run([*command, str(seconds)], capture_output=True, check=True)
    wall, after = time.perf_counter() - started, os.times()
    tree = sum(after[2:4]) - sum(before[2:4])
    own = json.loads(done.stdout)
    steps = json.loads(report.read_text())["run"]["steps"]
    return {**own, "wall": wall, "watcher": tree - own["cpu"], "steps": steps}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("--python", required=True)
    parser.add_argument("--seconds", type=float, default=60, help="of CPU time, for each program")
    parser.add_argument("--only", choices=PROGRAMS)
    options = parser.parse_args()
    shares = []
    for name in [options.only] if options.only else PROGRAMS:
        with tempfile.TemporaryDirectory() as folder:
            run = measure(options.python, PROGRAMS[name], options.seconds, Path(folder))
        # A busy machine stretches the wall time, which must not flatter the result.
        length = min(run["wall"], run["cpu"])
        hook = run["hook"] - run["clocks"]
        shares.append((hook + run["watcher"]) / length)
        print(
            f"{name}: {run['steps']} steps in {length:.0f} s; hook {hook:.2f} s"
            f" (without {run['clocks']:.2f} s for the clocks),"
            f" watcher {run['watcher']:.2f} s, together {shares[-1]:.1%}",
            flush=True,
        )
    sys.exit(max(shares) >= AIM)


if __name__ == "__main__":
    main()
