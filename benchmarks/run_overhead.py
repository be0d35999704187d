"""Measures what `tfdoctor run` adds to a training run of about 30 seconds.

    python benchmarks/run_overhead.py --python /path/to/a/python/with/tensorflow [--pairs 3]

On a shared machine, equal runs differ by more than the overhead, so comparing two runs says little.
Each watched run therefore also accounts for the time that it adds: the wait before the program
starts, the time inside the hook, and the wait after its end. The watcher works beside the program,
and its CPU time is printed apart. Plain and watched runs alternate, and their ratio is printed too.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

AIM = 0.02
TFDOCTOR = str(Path(sys.executable).with_name("tfdoctor"))
PROGRAM = """
import atexit, json, os, resource, sys, time

began = time.time()

# Time every call into the hook. The clock's own cost is counted too, so this errs on the high side.
spent = 0.0

def timed(function):
    def wrapper(*arguments):
        global spent
        started = time.perf_counter()
        function(*arguments)
        spent += time.perf_counter() - started
    return wrapper

patching = sys.modules.get("_tfdoctor_hook.hook.patching")
if patching:
    patching.Hook.notify = timed(patching.Hook.notify)
    patching.ImportWatcher.find_spec = timed(patching.ImportWatcher.find_spec)

import numpy as np
import tensorflow as tf

layers = tf.keras.layers
model = tf.keras.Sequential([
    tf.keras.Input((28, 28, 1)), layers.Conv2D(16, 3, activation="relu"), layers.MaxPool2D(),
    layers.Conv2D(32, 3, activation="relu"), layers.Flatten(), layers.Dense(10),
])
model.compile("adam", "mse")
x, y = np.random.rand(3200, 28, 28, 1).astype("float32"), np.ones((3200, 10), "float32")
started = time.perf_counter()
model.fit(x, y, epochs=int(sys.argv[1]), validation_split=0.1, verbose=0)
fit = time.perf_counter() - started
atexit._run_exitfuncs()
usage = resource.getrusage(resource.RUSAGE_SELF)
print(json.dumps({
    "fit": fit, "hook": spent, "own": time.time() - began, "cpu": usage.ru_utime + usage.ru_stime,
}), flush=True)
os._exit(0)  # the time that TensorFlow takes to shut down varies by more than the overhead
"""


def run(command: list[str]) -> dict[str, float]:
    """The program's own account, with the wall time and the CPU time of the whole tree."""
    before, started = os.times(), time.perf_counter()
    done = subprocess.run(command, capture_output=True, check=True)
    after = os.times()
    tree = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    return {**json.loads(done.stdout), "wall": time.perf_counter() - started, "tree": tree}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("--python", required=True)
    parser.add_argument("--pairs", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=30)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "train.py")
        program.write_text(PROGRAM)
        trial = run([options.python, str(program), "10"])
        epochs = max(1, round((options.seconds - trial["wall"]) / trial["fit"] * 10) + 10)
        plain = [options.python, str(program), str(epochs)]
        watcher = [TFDOCTOR, "run", "-o", f"{folder}/report", "--"]
        shares, ratios = [], []
        for pair in range(options.pairs):
            order = 1 if pair % 2 else -1
            alone, watched = [run(command) for command in [plain, watcher + plain][::order]][
                ::order
            ]
            # What the tree spends beyond the program's own account includes the program's exit.
            outside = (watched["tree"] - watched["cpu"]) - (alone["tree"] - alone["cpu"])
            waits = (watched["wall"] - watched["own"]) - (alone["wall"] - alone["own"])
            shares.append((waits + watched["hook"]) / watched["wall"])
            ratios.append(watched["wall"] / alone["wall"])
            print(
                f"plain {alone['wall']:.1f} s, watched {watched['wall']:.1f} s:"
                f" waits {waits:.2f} s, hook {watched['hook']:.2f} s;"
                f" beside it, the watcher used {outside:.2f} s of CPU"
            )
    print(f"waits and hook over the run's wall time: {statistics.median(shares):.1%} (median)")
    print(f"watched over plain wall time: {min(ratios):.3f} to {max(ratios):.3f}")
    sys.exit(statistics.median(shares) >= AIM)


if __name__ == "__main__":
    main()
