"""An environment that a test may break and cure, and what TensorFlow itself says of it."""

import json
import os
import shlex
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from uv import find_uv_bin

from tests.support.cli import TFDOCTOR, report_of, tfdoctor
from tests.support.cuda_wheels import wheelhouse
from tests.support.environments import CACHE, NEWEST, shared_environment, site_packages, uv_pip
from tests.support.hosts import SERVER, Host

_ASK = """
import gc, os
gc.disable()
import tensorflow as tf
tf.constant
print("imported", flush=True)
print("gpus", len(tf.config.experimental.list_physical_devices("GPU")), flush=True)
os._exit(0)
"""


@dataclass
class Patient:
    prefix: Path
    host: Host = SERVER
    variables: dict = field(default_factory=dict)

    @property
    def python(self):
        return str(self.prefix / "bin" / "python")

    @property
    def site(self):
        return site_packages(self.prefix)

    def install(self, *requirements):
        uv_pip(self.prefix, "install", "--no-deps", *map(str, requirements))

    def uninstall(self, *names):
        uv_pip(self.prefix, "uninstall", *names)

    def overwrite(self, path, data):
        """Files are hard links into a cache, so one is replaced and never written into."""
        file = self.site / path
        data = data(file.read_bytes()) if callable(data) else data
        file.unlink()
        file.write_bytes(data)

    def packages(self):
        return sorted(path.name.lower() for path in self.site.glob("*.dist-info"))

    def check(self, *arguments):
        return report_of("check", "--python", self.python, *arguments, **self._as_its_user())

    def tfdoctor(self, *arguments, **options):
        return tfdoctor(*arguments, "--python", self.python, **self._as_its_user(), **options)

    def apply_fix(self):
        """The finished command, and its account of the fix."""
        done = self.tfdoctor("fix", "--apply", "--yes", "--quick", "--format", "json")
        print(done.stderr[-3000:])
        return done, json.loads(done.stdout)["fix"]

    def undo(self, outcome):
        done = self.shell(shlex.join(["sh", outcome["undo"]]))
        assert done.returncode == 0, done.stderr

    def shell(self, script, shell="bash"):
        """`$TFDOCTOR` and `$PYTHON` are set for the script."""
        options = self._as_its_user()
        options["env"] |= {"TFDOCTOR": TFDOCTOR, "PYTHON": self.python}
        command = [*options.pop("prefix"), shell, "-c", script]
        return subprocess.run(
            command, capture_output=True, text=True, stdin=subprocess.DEVNULL, **options
        )

    def ask_tensorflow(self, after=":"):
        """Whether it imports and how many GPUs it lists, once the shell has run `after`."""
        done = self.shell(f'{after} >&2 && "${{PYTHON}}" -c {shlex.quote(_ASK)}')
        print(done.stderr[-3000:])  # pytest shows it if the test fails
        _, listed, count = done.stdout.rpartition("gpus ")
        return "imported" in done.stdout, int(count) if listed else 0

    def _as_its_user(self):
        folders = [self.prefix / "bin", Path(find_uv_bin()).parent, os.environ["PATH"]]
        variables = os.environ | {"PATH": os.pathsep.join(map(str, folders))} | self.variables
        return {"prefix": self.host.prefix(), "env": variables, "cwd": self.prefix}


def verdict_of(report):
    return report["verdict"]["imports"], report["verdict"]["gpus"]


@contextmanager
def scratch_folder():
    """Beside the caches, so that hard links work."""
    CACHE.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="patient-", dir=CACHE))
    try:
        yield folder
    finally:
        shutil.rmtree(folder)


@contextmanager
def copy_of(prefix):
    with scratch_folder() as folder:
        subprocess.run(["cp", "-al", prefix, folder / "env"], check=True)
        yield Patient(folder / "env")


@cache
def gpu_tensorflow():
    """PyPI's newest CUDA build, with stand-ins for NVIDIA's wheels."""
    prefix = shared_environment(f"tensorflow[and-cuda]=={NEWEST}", f"--find-links={wheelhouse()}")
    headers = site_packages(prefix) / "tensorflow" / "include"
    for unused in ("external", "tensorflow", "xla"):  # most of the files that a copy would link
        shutil.rmtree(headers / unused, ignore_errors=True)
    # Once, so that each copy starts with its bytecode.
    subprocess.run([prefix / "bin" / "python", "-c", _ASK], capture_output=True, check=True)
    return prefix
