"""Where a library came from, which copy the loader finds first, and which wheel owns it."""

import re
from posixpath import basename, dirname
from typing import Literal, NamedTuple

from tfdoctor.core.snapshot import Snapshot
from tfdoctor.core.snapshot.native import Library
from tfdoctor.core.snapshot.software import CondaPackage, Copy, Distribution
from tfdoctor.core.versions import numbers
from tfdoctor.knowledge.facts import view
from tfdoctor.knowledge.facts.build import installed_build
from tfdoctor.knowledge.facts.conda import conda_package

_TITLES = {
    "cudart": "CUDA runtime",
    "cublas": "cuBLAS",
    "cublasLt": "cuBLASLt",
    "cufft": "cuFFT",
    "curand": "cuRAND",
    "cusolver": "cuSOLVER",
    "cusparse": "cuSPARSE",
    "cudnn": "cuDNN",
    "nccl": "NCCL",
    "nvinfer": "TensorRT",
}
_WHEEL_STEMS = {"cudart": "cuda-runtime", "cublaslt": "cublas", "nvcc": "cuda-nvcc"}
_SKIPPED_BY_LOADER = ("foreign", "dangling", "missing", "link-loop", "unreadable")
_SYSTEM_FOLDER = re.compile(r"(/usr)?/lib(64)?(/[\w-]+-linux-gnu)?$|/usr/lib/wsl/lib$")


def title(name: str) -> str:
    return _TITLES.get(name, name)


def name_of(soname: str) -> str:
    """ "cudnn" for libcudnn.so.9 and for each of its parts."""
    return basename(soname).removeprefix("lib").partition(".")[0].partition("_")[0]


def wheel_name(name: str, cuda: str | None) -> str:
    stem = _WHEEL_STEMS.get(name.lower(), name.lower())
    return f"nvidia-{stem}-cu{(cuda or '12').partition('.')[0]}"


def cuda_major_of(package: Distribution) -> int:
    """From CUDA 13 on, most of NVIDIA's wheels have no suffix."""
    found = re.search(r"-cu(\d\d)$", package.name)
    return int(found[1]) if found else 13


@view
def _claims(snapshot: Snapshot) -> dict[str, list[tuple[Distribution, bool]]]:
    claims: dict[str, list[tuple[Distribution, bool]]] = {}
    for package in snapshot.packages or ():
        if package.files and package.name.startswith("nvidia-"):
            files = package.files
            for path in (*files.intact, *files.changed, *files.missing):
                claim = (package, path in files.intact)
                claims.setdefault(f"{package.location}/{path}", []).append(claim)
    return claims


def claimants(snapshot: Snapshot, *paths: str | None) -> list[Distribution]:
    """The wheels that list this file as theirs."""
    return [package for path in paths for package, _ in _claims(snapshot).get(path or "", ())]


def writer(snapshot: Snapshot, *paths: str | None) -> Distribution | None:
    """The wheel whose file is really there, going by its size."""
    claims = (claim for path in paths for claim in _claims(snapshot).get(path or "", ()))
    return next((package for package, intact in claims if intact), None)


def conda_owner(snapshot: Snapshot, path: str) -> CondaPackage | None:
    if snapshot.conda is None or "site-packages" in path:
        return None
    name = name_of(path).lower().removesuffix("lt").replace("cudart", "cuda-cudart")
    records = (conda_package(snapshot, each) for each in (name, f"lib{name}", "cudatoolkit"))
    return (
        next(filter(None, records), None) if path.startswith(snapshot.conda.prefix + "/") else None
    )


def copies_of(snapshot: Snapshot, soname: str) -> list[Copy]:
    copies = snapshot.search.copies if snapshot.search else ()
    return [copy for copy in copies if basename(copy.path) == soname]


def search_order(snapshot: Snapshot, soname: str) -> list[Copy]:
    """The copies in folders that the loader searches, in search order. It stops at the first."""
    search = snapshot.search
    if search is None:
        return []
    variable = list(search.library_path.values())
    folders = (
        [*search.folders, *variable] if search.tag == "RPATH" else [*variable, *search.folders]
    )
    copies = [
        copy for copy in copies_of(snapshot, soname) if copy.problem not in _SKIPPED_BY_LOADER
    ]
    ordered = [copy for folder in folders for copy in copies if dirname(copy.path) == folder]
    system = [copy for copy in copies if _SYSTEM_FOLDER.match(dirname(copy.path))]
    return list(dict.fromkeys(ordered + system))


def path_entries(snapshot: Snapshot, path: str | None) -> tuple[str, ...]:
    """The entries of LD_LIBRARY_PATH that lead to this file."""
    entries = snapshot.search.library_path if snapshot.search else {}
    return tuple(entry for entry, folder in entries.items() if folder == dirname(path or ""))


def suits_build(snapshot: Snapshot, copy: Copy) -> bool:
    """Two CUDA majors can share a soname, so the copy's wheel or folder is checked too."""
    build, wheel = installed_build(snapshot), writer(snapshot, copy.path, copy.real_path)
    named = re.search(r"/(?:cuda[-/]?|cu)(1\d)\b", copy.real_path, re.IGNORECASE)
    major = cuda_major_of(wheel) if wheel else int(named[1]) if named else None
    wanted = numbers(build.cuda if build else None)[:1]
    return (
        copy.problem is None
        and "/stubs/" not in copy.path
        and wanted in ((), (major or wanted[0],))
    )


class Origin(NamedTuple):
    """What put a file where the loader finds it. `name` is that of its package or its module."""

    kind: Literal["LD_PRELOAD", "pip", "conda", "module", "LD_LIBRARY_PATH", "system"]
    name: str | None = None

    def __str__(self) -> str:
        if self.kind == "module":
            return f"module {self.name}"
        return f"{self.kind} ({self.name})" if self.name else self.kind


def origin(snapshot: Snapshot, path: str, real_path: str | None = None) -> Origin:
    if path in re.split("[: ]", snapshot.variable("LD_PRELOAD") or ""):
        return Origin("LD_PRELOAD")
    wheel = writer(snapshot, path, real_path)
    if wheel or "site-packages/" in path:
        return Origin("pip", wheel.name if wheel else None)
    if record := conda_owner(snapshot, path):
        return Origin("conda", record.name)
    for module in (snapshot.variable("LOADEDMODULES") or "").split(":"):
        # A module's folder carries its name and version, however the site spells them.
        words = [word for word in module.lower().split("/") if word]
        if len(words) > 1 and all(word in path.lower() for word in words[-2:]):
            return Origin("module", module)
    return Origin("LD_LIBRARY_PATH" if path_entries(snapshot, path) else "system")


def version_of(snapshot: Snapshot, library: Library) -> str | None:
    """The version that the library reports, else the one in its file name or its package."""
    in_name = (library.real_path or "").rpartition(".so.")[2]
    if library.version or len(numbers(in_name)) > 2:
        return library.version or in_name
    package = writer(snapshot, library.path, library.real_path)
    record = package or conda_owner(snapshot, library.path or "")
    return record.version if record else None


def opened(snapshot: Snapshot, name: str) -> Library | None:
    return snapshot.libraries.opened.get(name) if snapshot.libraries else None


def was_not_found(library: Library) -> bool:
    """The loader names a file that it found by its path, and one that it did not by its soname.

    A file in the working folder has no more path than its soname, so glibc's message counts too.
    """
    name, _, words = (library.error or "").partition(": ")
    absent = ".so" not in name or words.startswith(("cannot open shared", "wrong ELF class"))
    return library.state == "failed" and name == library.soname and absent
