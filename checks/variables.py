"""Environment variables that TensorFlow ignores, or aborts on, because of their value."""

import re
from collections.abc import Iterator
from dataclasses import replace

from msgspec import Struct

from tfdoctor.agent.shared.common import MASK
from tfdoctor.core.model import Effect, Finding, Severity
from tfdoctor.core.remedies import Advice, Remedy, SetVariable
from tfdoctor.core.snapshot import Snapshot
from tfdoctor.core.versions import numbers
from tfdoctor.core.wording import listed
from tfdoctor.diagnosis.registry import check
from tfdoctor.knowledge.causes import finding
from tfdoctor.knowledge.facts.build import Build, installed_build
from tfdoctor.knowledge.facts.gpus import listed_gpus
from tfdoctor.knowledge.facts.machine import in_job
from tfdoctor.knowledge.facts.packages import installed

_YES, _NO = ("1", "true", "yes", "on"), ("0", "false", "no", "off")
_SWITCH, _NUMBER = r"(?i)[01]|true|false", r"\s*[-+]?\d+\s*"


class _Rule(Struct, frozen=True):
    pattern: str
    takes: str
    spellings: tuple[str, str] | None = None  # of yes and no, to keep what the user meant
    fatal: bool = False


_RULES = {
    "TF_FORCE_GPU_ALLOW_GROWTH": _Rule(
        "true|false", "true or false, in lower case", ("true", "false")
    ),
    "TF_USE_LEGACY_KERAS": _Rule("[01]|[tT]rue|(?i:false)", "1, true or True", ("1", "0")),
    "TF_ENABLE_ONEDNN_OPTS": _Rule(_SWITCH, "0, 1, true or false", ("1", "0")),
    "TF_DETERMINISTIC_OPS": _Rule(_SWITCH, "0, 1, true or false", ("1", "0"), fatal=True),
    "TF_GPU_ALLOCATOR": _Rule("cuda_malloc(_async)?|memory_guard", "cuda_malloc_async"),
    "TF_GPU_HOST_MEM_LIMIT_IN_MB": _Rule(_NUMBER, "a number of MiB"),
    "TF_MIN_GPU_MULTIPROCESSOR_COUNT": _Rule(r"\s*\d+\s*", "a number"),
    "TF_NUM_INTRAOP_THREADS": _Rule(_NUMBER, "a number"),
    "TF_NUM_INTEROP_THREADS": _Rule(_NUMBER, "a number"),
    "TF_CPP_MIN_LOG_LEVEL": _Rule(_NUMBER, "a number from 0 to 3"),
    "OMP_NUM_THREADS": _Rule(r"\s*\d+\s*(,\s*\d+\s*)*", "a number"),
}
_MKL_RULES = {"TF_MKL_ALLOC_MAX_BYTES": _Rule(_NUMBER, "a number of bytes", fatal=True)}
# Each variable has flags of its own, and knows none of the other's.
_FOREIGN_PREFIX = {"XLA_FLAGS": "tf_", "TF_XLA_FLAGS": "xla_"}
_WITHOUT_EQUALS = re.compile(r"(--\w+(?:_dir|_to|_auto_jit)) +(?=[^\s-])")
_WRONG_AUTO_JIT = re.compile(r"--tf_xla_auto_jit=(?!['\"]?(?:[-+]?\d|fusible|single-gpu))(\S+)")


@check("environment-variable-invalid", needs=("variables",))
def environment_variable_invalid(snapshot: Snapshot) -> Iterator[Finding]:
    build = installed_build(snapshot)
    rules = _RULES | (_MKL_RULES if build and build.uses_openmp else {})
    for name, rule in rules.items():
        value = snapshot.variable(name)
        if value and not re.fullmatch(rule.pattern, value):
            meant = dict.fromkeys(_YES, 0) | dict.fromkeys(_NO, 1)
            index = meant.get(value.strip().lower())
            spelled = rule.spellings[index] if rule.spellings and index is not None else None
            outcome = "aborts on" if rule.fatal else "ignores"
            summary = f"TensorFlow {outcome} {name}={value}: it takes {rule.takes}"
            yield _invalid(summary, name, spelled, "error" if rule.fatal else "warning")
    typo = snapshot.variable("CUDA_VISIBLE_DEVICE")
    if (
        typo is not None
        and snapshot.variable("CUDA_VISIBLE_DEVICES") is None
        and not in_job(snapshot)
    ):
        summary = "CUDA ignores CUDA_VISIBLE_DEVICE: the name is CUDA_VISIBLE_DEVICES"
        yield _invalid(summary, "CUDA_VISIBLE_DEVICE", None, "warning")
    if build:
        yield from _for_build(snapshot, build)
        yield from keras_backend(snapshot, build)
        yield from _xla_flags(snapshot)


def _for_build(snapshot: Snapshot, build: Build) -> Iterator[Finding]:
    if snapshot.variable("TF_DISABLE_MKL") and not build.uses_openmp:
        summary = "Only MKL builds read TF_DISABLE_MKL; this one reads TF_ENABLE_ONEDNN_OPTS"
        yield _invalid(summary, "TF_DISABLE_MKL", None, "info")
    ptx = build.targets.ptx if build.targets else None
    older = [gpu for gpu in listed_gpus(snapshot) if ptx and () < numbers(gpu.capability) < ptx]
    if snapshot.variable("CUDA_FORCE_PTX_JIT") == "1" and older:
        summary = f"CUDA_FORCE_PTX_JIT=1 leaves {build.name} no kernels for the {older[0].name}"
        yield _invalid(summary, "CUDA_FORCE_PTX_JIT", None, "error", "first-use-fails")


def keras_backend(snapshot: Snapshot, build: Build) -> Iterator[Finding]:
    """TensorFlow imports Keras 3, which loads its backend at once."""
    backend, keras = snapshot.variable("KERAS_BACKEND"), installed(snapshot, "keras")
    imported = build.has("keras-3") and keras is not None and numbers(keras.version) >= (3,)
    legacy = snapshot.variable("TF_USE_LEGACY_KERAS") and installed(snapshot, "tf-keras")
    if not imported or legacy or backend in (None, "", "tensorflow", "numpy"):
        return
    if not (installed(snapshot, backend or "") or installed(snapshot, f"keras-{backend}")):
        # TensorFlow passes over the ImportError of a backend that Keras knows.
        fatal = backend not in ("jax", "torch", "openvino")
        harm = "the import" if fatal else "tf.keras"
        summary = f"KERAS_BACKEND={backend} breaks {harm}: no such backend is installed"
        effect: Effect | None = "import-fails" if fatal else None
        found = _invalid(summary, "KERAS_BACKEND", "tensorflow", "error", effect)
        yield replace(found, trials=("dense",))


def _xla_flags(snapshot: Snapshot) -> Iterator[Finding]:
    for name, flags in snapshot.xla_flags.variables.items() if snapshot.xla_flags else ():
        value = snapshot.variable(name) or ""
        # TF_XLA_FLAGS is read while devices are listed, and XLA_FLAGS at the first compilation.
        effect: Effect = "no-gpus" if name == "TF_XLA_FLAGS" else "first-use-fails"
        foreign = _FOREIGN_PREFIX.get(name, "-")
        unknown = [flag for flag in flags.flags if flag in flags.absent or flag.startswith(foreign)]
        if not flags.readable:
            summary = f"TensorFlow aborts on {name}={value}: that is neither a --flag nor a file"
            yield _invalid(summary, name, None, "error", effect)
        elif unknown:
            words = [w for w in value.split() if w.lstrip("-").partition("=")[0] not in unknown]
            kept = " ".join(words) if value.lstrip().startswith("-") else ""
            names = listed(f"--{flag}" for flag in unknown)
            summary = f"TensorFlow aborts on {names} in {name}: this release has no such flag"
            yield _invalid(summary, name, kept or None, "error", effect)
        elif spaced := _WITHOUT_EQUALS.search(value):
            summary = f"TensorFlow aborts on {spaced[1]} in {name}: its value must follow a ="
            yield _invalid(summary, name, _WITHOUT_EQUALS.sub(r"\1=", value), "error", effect)
        elif wrong := _WRONG_AUTO_JIT.search(value):
            summary = f"TensorFlow aborts on {wrong[0]} in {name}: it takes a number"
            meant = f"--tf_xla_auto_jit={2 if wrong[1].lower() in _YES else 0}"
            yield _invalid(summary, name, value.replace(wrong[0], meant), "error", effect)


def _invalid(
    summary: str, name: str, value: str | None, severity: Severity, effect: Effect | None = None
) -> Finding:
    text = f"unset {name}" if value is None else f"set {name} to {value}"
    remedy: Remedy = SetVariable(text, name, value)
    if MASK in (value or ""):  # a script would write the mask over the user's secret
        remedy = Advice(f"{text}, with your own secret in the place of {MASK}")
    return finding(
        "environment-variable-invalid", summary, [], [remedy], severity=severity, effect=effect
    )
