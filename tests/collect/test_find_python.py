"""Which Python is examined."""

import json
import os
import shutil
import sys

import pytest

from tests.support.cli import assert_refused, tfdoctor
from tests.support.environments import make_environment
from tests.support.hosts import write
from tfdoctor.collect.find_python import find_prefix, find_python, find_target
from tfdoctor.core.errors import InputError


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("CONDA", "MAMBA"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)


def conda_environment(prefix):
    (make_environment(prefix) / "conda-meta").mkdir()
    return str(prefix / "bin" / "python")


@pytest.mark.parametrize(
    "folder", ["miniforge3/envs", ".conda/envs", "micromamba/envs", ".pixi/envs"]
)
def test_an_environment_is_found_by_its_name(tmp_path, folder):
    python = conda_environment(tmp_path / folder / "ml")
    assert find_target(env="ml").python == python


def conda_that_answers(folder, monkeypatch, **answer):
    write(folder / "bin/conda", f"#!/bin/sh\necho '{json.dumps(answer, default=str)}'\n")
    (folder / "bin/conda").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder / "bin"))


def test_conda_is_asked_for_a_name_that_is_in_no_usual_place(tmp_path, monkeypatch):
    python = conda_environment(tmp_path / "scratch" / "ml")
    conda_that_answers(tmp_path, monkeypatch, envs=[tmp_path / "scratch/ml"])
    assert find_target(env="ml").python == python


def test_a_name_that_two_folders_share_is_not_guessed(tmp_path, monkeypatch):
    folders = [tmp_path / project / "env" for project in ("a", "b")]
    for folder in folders:
        conda_environment(folder)
    conda_that_answers(tmp_path, monkeypatch, envs=folders)
    with pytest.raises(InputError, match="give the folder"):
        find_target(env="env")
    conda_that_answers(tmp_path, monkeypatch, envs=folders, envs_dirs=[tmp_path / "b"])
    assert find_prefix("env") == str(folders[1])


def test_base_is_the_root_of_the_conda_in_use(tmp_path, monkeypatch):
    listed = [tmp_path / name for name in (".conda/envs/a", "opt/conda")]
    for folder in (*listed, tmp_path / "miniconda3"):  # the last is a forgotten install
        conda_environment(folder)
    conda_that_answers(tmp_path, monkeypatch, envs=listed, root_prefix=listed[1])
    assert find_prefix("base") == str(listed[1])


def test_base_is_the_root_that_micromamba_is_configured_with(tmp_path, monkeypatch):
    program = shutil.which("micromamba") or pytest.skip("micromamba is not installed")
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools/micromamba").symlink_to(program)
    for name in ("a", "z/mamba"):
        write(tmp_path / name / "conda-meta/history", "")
    write(tmp_path / ".conda/environments.txt", f"{tmp_path}/a\n")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "z"))
    monkeypatch.setenv("PATH", str(tmp_path / "tools"))
    assert find_prefix("base") == str(tmp_path / "z/mamba")


def test_a_target_can_be_run_with_other_variables(monkeypatch):
    monkeypatch.setenv("API_KEY", "secret")
    target = find_target(sys.executable)
    changed = target.with_variables({"XLA_FLAGS": "--x", "API_KEY": None})
    assert (changed.variables["XLA_FLAGS"], "API_KEY" in changed.variables) == ("--x", False)
    assert target.variables["API_KEY"] not in repr(target)


@pytest.mark.parametrize(("marker", "chosen"), [("pipx_metadata.json", "users"), ("other", "own")])
def test_the_default_is_never_the_private_python_of_pipx(tmp_path, monkeypatch, marker, chosen):
    own, users = (make_environment(tmp_path / name) for name in ("own", "users"))
    (own / marker).touch()
    monkeypatch.setattr(sys, "prefix", str(own))
    monkeypatch.setenv("PATH", f"{own}/bin:{users}/bin")
    assert find_python() == str(tmp_path / chosen / "bin" / "python")


@pytest.mark.parametrize("command", ["check", "bench"])
def test_a_python_that_cannot_start_is_refused_with_the_cause(command):
    variables = os.environ | {"PYTHONHOME": "/nowhere"}
    done = tfdoctor(command, "--python", sys.executable, env=variables)
    assert_refused(done, "No module named 'encodings'; PYTHONHOME is /nowhere")
