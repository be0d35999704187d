"""What is made when the package is built: its command, a part of pynvml, and the data as JSON.

Where there is bash, the command is the launcher in this folder. Elsewhere, as on Windows, it is an
ordinary entry point. A wheel cannot hold both, since installers let the entry point win.
"""

import os
import runpy
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.tags import platform_tags

_HAS_BASH = sys.platform != "win32" and os.path.exists("/bin/bash")
# bash prints a warning if LC_ALL names a locale that is not installed, as it often does over ssh.
_WITHOUT_LOCALE = "-S -u LC_ALL _TFDOCTOR_LC_ALL=${LC_ALL} /bin/bash -p"
_PYNVML = "tfdoctor/agent/probe/pynvml.py"
_PRECOMPILED = "tfdoctor/knowledge/_precompiled"
_CALLERS_OF_PYNVML = ("tfdoctor/agent/probe/nvml.py", "tfdoctor/training/watch/gpu_reader.py")


class EntryPoint(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        metadata["scripts"] = {} if _HAS_BASH else {"tfdoctor": "tfdoctor.__main__:main"}


class GeneratedFiles(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._folder = tempfile.TemporaryDirectory()
        # An editable install runs from the checkout, where git ignores these files.
        top = Path(self.root if version == "editable" else self._folder.name)
        self._write_pynvml(top / _PYNVML)
        self._precompile(top / _PRECOMPILED)
        if version != "editable":
            build_data["force_include"] |= {str(top / n): n for n in (_PYNVML, _PRECOMPILED)}
        if _HAS_BASH:
            self._add_launcher(build_data)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()

    def _write_pynvml(self, path: Path) -> None:
        cut = runpy.run_path(os.path.join(self.root, "launcher", "pynvml_subset.py"))["for_callers"]
        whole = Path(find_spec("pynvml").origin).read_text("utf-8")
        callers = [Path(self.root, name).read_text("utf-8") for name in _CALLERS_OF_PYNVML]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(cut(whole, callers), "utf-8")

    def _precompile(self, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        command = [sys.executable, "-B", "-m", "launcher.precompile", folder]
        subprocess.run(command, cwd=self.root, check=True)

    def _add_launcher(self, build_data: dict[str, Any]) -> None:
        launcher = Path(self._folder.name, "launcher")
        launcher.write_bytes(_launcher(Path(self.root, "launcher", "tfdoctor").read_bytes()))
        launcher.chmod(0o755)
        build_data["shared_scripts"] = {
            str(launcher): "tfdoctor",
            "launcher/start.py": ".tfdoctor-start",
        }
        # So that Windows refuses this wheel, which would give it no command.
        build_data["tag"] = f"py3-none-{next(iter(platform_tags()))}"


def _launcher(source: bytes) -> bytes:
    """`env -S` came with coreutils 8.30, and BusyBox lacks it."""
    if sys.platform != "linux" or not os.path.exists("/usr/bin/env"):
        return source
    if subprocess.run(["/usr/bin/env", _WITHOUT_LOCALE, "-c", ":"], capture_output=True).returncode:
        return source
    return f"#!/usr/bin/env {_WITHOUT_LOCALE}\n".encode() + source.partition(b"\n")[2]
