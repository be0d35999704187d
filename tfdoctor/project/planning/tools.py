"""Finds the programs that build the environment, and the Pythons that the machine has."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from uv import find_uv_bin

from tfdoctor.core.snapshot.software import Python
from tfdoctor.core.versions import minor_of, numbers
from tfdoctor.project.planning.plan import Tools
from tfdoctor.project.resolver import Resolver

_OLDEST_THAT_UV_DOWNLOADS = (3, 8)


@dataclass
class Toolbox:
    resolver: Resolver
    own: Python
    _found: dict[str, str | None] = field(default_factory=dict)

    @property
    def conda(self) -> str | None:
        tools = self.own.tools
        return next((tools[n] for n in ("mamba", "micromamba", "conda") if n in tools), None)

    def can_get(self, python: str) -> bool:
        can_download = self.conda or numbers(python) >= _OLDEST_THAT_UV_DOWNLOADS
        return bool(can_download or self.interpreter(python))

    def interpreter(self, python: str) -> str | None:
        if python not in self._found:
            self._found[python] = self._search(python)
        return self._found[python]

    def tools_for(self, python: str) -> Tools:
        pip = self.own.executable if self.resolver.pip_index else None
        return Tools(find_uv_bin(), self.interpreter(python), self.conda, pip)

    def _search(self, python: str) -> str | None:
        own = self.own
        is_usual = own.implementation == "cpython" and own.bits == 64 and not own.free_threaded
        if minor_of(own.version) == python and is_usual:
            return own.executable
        variables = self.resolver.target.variables
        pyenv = Path(variables.get("PYENV_ROOT") or os.path.expanduser("~/.pyenv"))
        built = [p for p in pyenv.glob(f"versions/{python}.*[0-9]/bin/python") if p.is_file()]
        if built:
            return str(max(built, key=lambda path: numbers(path.parents[1].name)))
        found = self.resolver.uv("python", "find", "--system", "--no-project", f"cpython@{python}")
        return found.stdout.strip() if found.returncode == 0 else None
