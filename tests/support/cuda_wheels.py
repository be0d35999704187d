"""Tiny stand-ins for NVIDIA's wheels. TensorFlow lists GPUs with them, and they save 4 GB."""

import base64
import hashlib
import shutil
import subprocess
import tempfile
import zipfile
from functools import cache
from pathlib import Path

from tests.support.environments import CACHE, NEWEST, OWN_PYTHON, tried_versions
from tfdoctor.core.versions import numbers

CUDNN_PARTS = "graph ops cnn adv heuristic engines_precompiled engines_runtime_compiled".split()  # noqa: SIM905
LIBRARIES = {
    "cuda-runtime": ["cudart.so.12"],
    "cublas": ["cublas.so.12", "cublasLt.so.12"],
    "cufft": ["cufft.so.11"],
    "curand": ["curand.so.10"],
    "cusolver": ["cusolver.so.11"],
    "cusparse": ["cusparse.so.12"],
    "cudnn": ["cudnn.so.9", *(f"cudnn_{part}.so.9" for part in CUDNN_PARTS)],
    "nccl": ["nccl.so.2"],
    **{stem: [] for stem in ("cuda-cupti", "cuda-nvrtc", "cuda-nvcc", "nvjitlink", "nvshmem")},
}
_WHEEL = b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
_SOURCE = """
int {name}GetProperty(int which, int *value) {{ *value = (int[]){{{numbers}}}[which]; return 0; }}
unsigned long {name}GetVersion(int *value) {{ {version_body} }}
unsigned long {name}GetCudartVersion(void) {{ return 12050; }}
int {name}Create(void) {{ return 0; }}
char padding[65536] = {{1}};
"""


def compile_library(path, source="int nothing;", *flags):
    path.parent.mkdir(parents=True, exist_ok=True)
    command = ["cc", "-shared", "-fPIC", f"-Wl,-soname,{path.name}", "-o", path, "-x", "c", "-"]
    subprocess.run([*command, "-x", "none", *flags], input=source, text=True, check=True)
    return path


def cuda_library(path, version):
    """A library that answers NVIDIA's version queries."""
    name = path.name.removeprefix("lib").partition(".")[0].partition("_")[0]
    major, minor, patch = numbers(version)[:3]
    number = major * 10000 + minor * 100 + patch
    body = f"*value = {number}; return 0;" if name == "nccl" else f"return {number};"
    source = _SOURCE.format(name=name, numbers=f"{major},{minor},{patch}", version_body=body)
    return compile_library(path, source, "-Wl,-rpath,$ORIGIN")


def ptxas_script(version):
    return f"#!/bin/sh\necho 'Cuda compilation tools, V{version}'\n"


def write_wheel(folder, name, version, files, requires=()):
    """`files` maps each path in the wheel to its bytes."""
    stem = f"{name.replace('-', '_')}-{version}"
    needs = "".join(f"Requires-Dist: {requirement}\n" for requirement in requires)
    files = files | {
        f"{stem}.dist-info/METADATA": (
            f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}".encode()
        ),
        f"{stem}.dist-info/WHEEL": _WHEEL,
    }
    record = "".join(f"{path},{_digest(data)},{len(data)}\n" for path, data in files.items())
    files[f"{stem}.dist-info/RECORD"] = f"{record}{stem}.dist-info/RECORD,,\n".encode()
    wheel = Path(folder, f"{stem}-py3-none-any.whl")
    with zipfile.ZipFile(wheel, "w") as archive:
        for path, data in files.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = 0o100755 << 16
            archive.writestr(entry, data)
    return wheel


def cuda_wheel(folder, stem, version, cuda=12):
    package = f"nvidia/{stem.replace('-', '_')}"
    files = {f"{package}/__init__.py": b""}
    with tempfile.TemporaryDirectory() as scratch:
        for soname in LIBRARIES[stem]:
            library = cuda_library(Path(scratch, f"lib{soname}"), version)
            files[f"{package}/lib/{library.name}"] = library.read_bytes() + bytes(cuda)
    if stem == "cuda-nvcc":
        files[f"{package}/bin/ptxas"] = ptxas_script(version.partition("+")[0]).encode()
        files[f"{package}/nvvm/libdevice/libdevice.10.bc"] = b"BC"
    return write_wheel(folder, f"nvidia-{stem}-cu{cuda}", version, files)


@cache
def wheelhouse():
    """A folder with a stand-in for each wheel of TensorFlow's and-cuda extra.

    Each has the newest version that was tried and a local label, so that installers prefer it.
    """
    tried = tried_versions(NEWEST, OWN_PYTHON)
    recipe = Path(__file__).read_bytes() + repr(tried).encode()
    folder = CACHE / "wheels" / hashlib.sha256(recipe).hexdigest()[:12]
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(dir=folder.parent))
        for stem in LIBRARIES:
            cuda_wheel(draft, stem, tried[f"nvidia-{stem}-cu12"] + "+standin")
        try:
            draft.rename(folder)
        except OSError:  # another worker built it meanwhile
            shutil.rmtree(draft)
    return folder


def _digest(data):
    return "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
