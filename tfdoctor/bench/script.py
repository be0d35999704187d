"""Packs the benchmark into one script, which runs alike on standard input, over ssh or srun."""

from pathlib import Path

DEFAULT_SECONDS = 20.0
_ROOT = Path(__file__).parents[1]
_PACKAGE = "_tfdoctor_probe"  # the probe's loader serves this name
_BORROWED = (
    *(f"probe/{name}" for name in ("children", "common", "credentials", "scrubbing")),
    *(f"probe/{name}" for name in ("host", "kernel", "limits", "ulimits")),
    *(f"probe/{name}" for name in ("boot", "spawn", "windows", "macos")),  # for other systems
    "watch/target/build",
    "watch/target/memory",
)
_FOLDERS = ("probe", "watch", "watch.target", "bench", "bench.target")
_PATIENCE = 30  # timeouts for one step; a GPU may first have to compile TensorFlow's kernels


def benchmark_script(
    seconds: float = DEFAULT_SECONDS, timeout: float = 10.0, progress: bool = False
) -> str:
    """`seconds` is for each device. `parse_output` reads what the script prints."""
    paths = [_ROOT / f"{name}.py" for name in _BORROWED]
    paths += sorted((_ROOT / "bench" / "target").glob("[!_]*.py"))
    modules = {
        "main": "from .bench.target.main import main",
        **dict.fromkeys(_FOLDERS, "__path__ = []"),
        **{_module_name(path): path.read_text("utf-8") for path in paths},
    }
    sources = {_PACKAGE: "", **{f"{_PACKAGE}.{name}": text for name, text in modules.items()}}
    request = {"seconds": seconds, "patience": timeout * _PATIENCE + seconds, "progress": progress}
    boot = (_ROOT / "probe" / "boot.py").read_text("utf-8")
    return f"{boot}\n\nstart({sources!a}, {request!a})\n"


def _module_name(path: Path) -> str:
    return ".".join(path.relative_to(_ROOT).with_suffix("").parts)
