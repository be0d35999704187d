import json
import subprocess
import sys

import pytest

from tests.support.cli import ROOT
from tfdoctor.knowledge import precompiled, probe_hints
from tfdoctor.knowledge.matrix import read_matrix


@pytest.fixture
def built(tmp_path, monkeypatch):
    command = [sys.executable, "-m", "launcher.precompile", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True)
    monkeypatch.setattr(precompiled, "FOLDER", tmp_path)
    return tmp_path


def test_what_was_built_equals_what_the_yaml_says(built, monkeypatch):
    stored = read_matrix(precompiled.MATRIX_FILE), precompiled.stored_for(*probe_hints.SOURCES)
    monkeypatch.setattr(precompiled, "FOLDER", built / "nothing")
    assert stored == (read_matrix(precompiled.MATRIX_FILE), probe_hints.from_matrix())


def test_it_is_used_until_the_file_is_edited(built):
    path = built / "matrix.yaml"
    path.write_bytes(precompiled.MATRIX_FILE.read_bytes())
    stored = built / precompiled.file_name([path])
    stored.write_text(json.dumps(json.loads(stored.read_text()) | {"same_minor": "stored"}))
    assert read_matrix(path).same_minor == "stored"
    path.write_bytes(path.read_bytes() + b"# an edit\n")
    assert read_matrix(path).same_minor != "stored"
