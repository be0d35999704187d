"""How the running process, such as a notebook's kernel, differs from one started afresh."""

import os
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator

from tfdoctor.causes import catalogue, finding
from tfdoctor.errors import InputError
from tfdoctor.facts.build import installed_build
from tfdoctor.facts.gpus import gpu_wanted
from tfdoctor.model import Finding, Severity
from tfdoctor.probe.common import read
from tfdoctor.probe.variables import READ_AT_START, at_start
from tfdoctor.snapshot import Snapshot
from tfdoctor.target import find_target
from tfdoctor.versions import numbers

_SECONDS_FOR_SHELL = 10
_PRINT_PREFIX = "import os, sys; sys.stdout.buffer.write(b'\\n' + os.fsencode(sys.prefix))"


def effective_variables() -> dict[str, str]:
    """The variables as TensorFlow would meet them here: the loader's are those of the start."""
    started_with = at_start()
    if started_with is None:
        return dict(os.environ)
    return {name: v for name, v in os.environ.items() if name not in READ_AT_START} | started_with


def findings(snapshot: Snapshot, others: Iterable[Finding]) -> Iterator[Finding]:
    yield from _set_too_late(others)
    yield from _replaced_on_disk(snapshot)
    yield from _other_copies_loaded(snapshot)
    if "ipykernel" in sys.modules:
        yield from _other_python_in_shell()


def _set_too_late(others: Iterable[Finding]) -> Iterator[Finding]:
    effective = effective_variables()
    changed = [
        name for name in READ_AT_START if os.environ.get(name, "") != effective.get(name, "")
    ]
    if not changed:
        return
    # Some packages, such as OpenCV, set it as they are imported. Alone, that harms nothing.
    groups = {cause.id: cause.group for cause in catalogue().values()}
    matters = any(
        other.reaches("warning") and groups.get(other.id) in ("libraries", "driver")
        for other in others
    )
    yield finding(
        "library-path-set-too-late",
        f"Setting {' and '.join(changed)} in a running Python changes nothing for TensorFlow",
        [
            f"{when}: {name}={values[name]}" if name in values else f"{when}: {name} is unset"
            for name in changed
            for when, values in (("at start", effective), ("now", os.environ))
        ],
        severity="warning" if matters else "info",
    )


def _replaced_on_disk(snapshot: Snapshot) -> Iterator[Finding]:
    build, module = installed_build(snapshot), sys.modules.get("tensorflow")
    loaded = getattr(module, "__dict__", {}).get("__version__")
    if not (build and build.version and isinstance(loaded, str)):
        return
    if numbers(loaded)[:3] != numbers(build.version)[:3]:
        summary = f"This process still runs TensorFlow {loaded}; {build.version} is installed"
        yield finding("kernel-needs-restart", summary)


def _other_copies_loaded(snapshot: Snapshot) -> Iterator[Finding]:
    """The loader gives TensorFlow any loaded library of the right name, wherever it came from."""
    opened = snapshot.libraries.opened.values() if snapshot.libraries else ()
    mapped = set(re.findall(r" (/.*\.so[.\d]*)$", read("/proc/self/maps", 1 << 24) or "", re.M))
    evidence = [
        f"loaded: {path}, in the place of {library.real_path}"
        for library in opened
        if library.real_path and library.real_path not in mapped
        for path in sorted(mapped)
        if f"{os.path.basename(path)}.".startswith(f"{library.soname}.")
    ]
    if evidence:
        severity: Severity = "warning" if gpu_wanted(snapshot) else "info"
        yield finding("library-already-loaded", evidence=evidence, severity=severity)


def _other_python_in_shell() -> Iterator[Finding]:
    try:
        python = find_target().python
        # It may be a shim, such as pyenv's, so only it can say which environment it is.
        answer = subprocess.run(
            [python, "-c", _PRINT_PREFIX],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_SECONDS_FOR_SHELL,
            check=True,
        )
        if os.path.samefile(os.fsdecode(answer.stdout.rpartition(b"\n")[2]), sys.prefix):
            return
    except (InputError, OSError, ValueError, subprocess.SubprocessError):
        return
    yield finding(
        "kernel-python-differs", evidence=[f"kernel: {sys.executable}", f"shell: {python}"]
    )
