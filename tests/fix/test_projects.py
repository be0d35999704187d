"""A fix in a uv or pixi project goes through its manifest, so that it lasts."""

import pytest

from tests.support.hosts import write
from tests.support.sandbox import Sandbox, contents_of, make_wheels
from tests.support.snapshots import CONDA_LAPTOP, HEALTHY
from tfdoctor.fix.sh import command_line
from tfdoctor.remedies import Install, Remove

MANIFEST = """\
[project]
name = "thesis"
version = "1"
requires-python = ">=3.10"
dependencies = ["core==1.0", "later"]
"""


class Project(Sandbox):
    @property
    def prefix(self):
        return self.folder / "thesis/.venv"


def test_a_fix_in_a_uv_project_outlasts_its_next_sync_and_can_be_undone(tmp_path):
    variables = Sandbox.make(tmp_path, make_wheels(tmp_path / "wheels"), "uv").variables
    project = Project(tmp_path, variables)
    write(tmp_path / "thesis/pyproject.toml", MANIFEST)
    assert project.shell("uv sync --project thesis --python env/bin/python").returncode == 0
    before = contents_of(tmp_path / "thesis")
    done = project.fix(Remove("remove", ("later",)), Install("install", ("core==2.0",)))
    assert done.returncode == 0
    assert project.shell("uv sync --locked --project thesis").returncode == 0
    assert project.packages() == {"core-2.0", "fix_helper-1.0"}
    assert project.shell("sh thesis/.venv/tfdoctor-undo/*/undo.sh").returncode == 0
    assert contents_of(tmp_path / "thesis") == before


def pixi_commands(version):
    project = {"version": version, "features": {"gpu": ["tensorflow"], "default": ["numpy"]}}
    machine = {name: HEALTHY.data[name] for name in ("driver", "nvml", "kernel")}
    recorded = CONDA_LAPTOP.set(
        **machine,
        conda__pixi_manifest="/p/pixi.toml",
        python__prefix="/p/.pixi/envs/gpu",
        python__pixi_project=project,
    )
    lines = map(command_line, recorded.plan().runnable[0].actions)
    return [
        line.partition(" pixi ")[2].replace(" --manifest-path /p/pixi.toml", "") for line in lines
    ]


def test_pixi_changes_each_package_in_the_feature_that_declares_it():
    _, gpu, default, install = pixi_commands("0.69.0")
    assert gpu.startswith("add --no-install --feature=gpu 'tensorflow=2.14.*=cuda*'")
    assert default.startswith("add --no-install 'numpy<")
    assert install == "install --environment gpu"


@pytest.mark.parametrize(
    ("version", "command"),
    [
        ("0.69.0", "workspace system-requirements add --feature=gpu cuda 13.0"),
        ("0.80.0", "workspace platform edit linux-64 --cuda 13.0"),
    ],
)
def test_cuda_is_declared_as_this_pixi_wants_it(version, command):
    assert pixi_commands(version)[0] == command
