"""The walk through a package's imports, against what Python does with the same files."""

import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.cuda_wheels import compile_library
from tests.support.hosts import write
from tfdoctor.agent.probe.import_walk import ImportWalk
from tfdoctor.agent.probe.symbols import first_missing

OTHERS = {
    "plain/__init__.py": "present = 1\n",
    "plain/sub.py": "",
    "starred/__init__.py": "from os.path import *\n",
    "lazy/__init__.py": "def __getattr__(name):\n    return 1\n",
    "made/__init__.py": "import sys, os\nsys.modules['made.up'] = os\n",
}
SOUND = [
    "import os.path",
    "import plain.sub as s",
    "from plain import (\n    present,  # gone\n    sub,\n)",
    "from starred import join",
    "from lazy import anything",
    "import made.up",
    "try:\n    import gone\nexcept ImportError:\n    pass",
    "if False:\n    import gone",
    "def later():\n    import gone",
    "def early():\n    return\n    import gone\nearly()",
    '"""\nimport gone\n"""',
    "'''\nimport gone\n'''",
]
PIECES = [*"\n .(),*#'\"\\\0é", "import ", "from ", "addon", "np.float"]
BROKEN = ["import gone", "import plain.gone", "from plain import gone", "from gone.a import b"]


def walked(files, removed=()):
    """What the walk finds, and whether Python imports the package."""
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        for path, text in (OTHERS | files).items():
            write(Path(folder, path), text)
        patch.setattr(sys, "path", list(sys.path))
        walk = ImportWalk([folder, *sys.path], dict.fromkeys(removed, "2"))
        walk.start(["addon"])
        done = subprocess.run([sys.executable, "-S", "-c", "import addon"], cwd=folder)
        return walk.facts(), done.returncode == 0


@settings(max_examples=60)
@given(st.lists(st.sampled_from(SOUND + BROKEN), max_size=4), st.booleans())
def test_it_agrees_with_python(statements, in_submodule):
    source = "\n".join(statements) + "\n"
    files = {"addon/__init__.py": source, "addon/unused.py": "import gone\n"}
    if in_submodule:
        files |= {"addon/__init__.py": "from . import inner\n", "addon/inner.py": source}
    facts, imports = walked(files)
    assert (facts["missing_import"] is None) == imports


@settings(max_examples=30)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_no_source_stops_it(source):
    facts, imports = walked({"addon/__init__.py": source}, ["float"])
    assert not (imports and facts["missing_import"])


def test_a_function_that_the_package_calls_at_once_counts():
    facts, imports = walked({"addon/__init__.py": "def ensure():\n    import gone\nensure()\n"})
    assert (facts["missing_import"]["module"], imports) == ("gone", False)


def test_only_numpy_names_that_run_at_import_count():
    source = "TYPES = {np.object: 1}\ndef later():\n    return np.float\n"
    facts, _ = walked({"addon/__init__.py": source}, ["object", "float"])
    assert list(facts["numpy_names"]) == ["object"]


@pytest.mark.parametrize(
    ("used", "is_missing"), [("_ZN3tsl3NewEv", False), ("_ZN3tsl3OldEv", True)]
)
def test_a_symbol_that_tensorflow_lacks(tmp_path, used, is_missing):
    framework = compile_library(tmp_path / "libtensorflow_framework.so.2", "int _ZN3tsl3NewEv;")
    compile_library(tmp_path / "python" / "_pywrap_tensorflow_internal.so")
    source = f"extern int {used}; int op(void) {{ return {used}; }}"
    ops = compile_library(tmp_path / "ops.so", source, "-Wl,--no-as-needed", framework)
    found = first_missing([str(ops)], str(tmp_path))
    assert found == ({"file": str(ops), "symbol": used} if is_missing else None)
