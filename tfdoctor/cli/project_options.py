"""The options of `check` and `fix` that are about a project. Importing this loads nothing else."""

from pathlib import Path
from typing import Annotated, NamedTuple

from typer import Option

from tfdoctor.core.errors import InputError

Project = Annotated[
    Path | None,
    Option("--project", metavar="PATH", help="Work on a project's files: a folder, or one file."),
]
Release = Annotated[
    str | None,
    Option("--tensorflow", metavar="RELEASE", help="Plan a new environment for this release."),
]
Driver = Annotated[
    str | None,
    Option("--driver", metavar="VERSION", help="For a project: assume this driver, such as 535."),
]
Gpu = Annotated[
    list[str] | None,
    Option("--gpu", metavar="MODEL", help="For a project: assume this card (V100, 7.0, none)."),
]
PythonVersion = Annotated[
    str | None,
    Option("--python-version", metavar="X.Y", help="For a project: assume this Python."),
]


class ProjectOptions(NamedTuple):
    path: Path | None
    release: str | None
    driver: str | None
    gpus: list[str] | None
    python_version: str | None

    def apply(self, format_name: str, **other_options: object) -> bool:
        """Whether the command is about a project. `other_options` do not go with one."""
        if self.path is None and self.release is None:
            given = {
                "--driver": self.driver,
                "--gpu": self.gpus,
                "--python-version": self.python_version,
                f"--format {format_name}": format_name in ("requirements", "conda"),
            }
            for name in (name for name, value in given.items() if value):
                raise InputError(f"{name} goes only with --project")
            return False
        refused = [f"--{name.replace('_', '-')}" for name, value in other_options.items() if value]
        if format_name in ("nagios", "prometheus", "junit", "powershell"):
            refused.append(f"--format {format_name}")
        if refused:
            raise InputError(
                f"{refused[0]} does not go with {'--project' if self.path else '--tensorflow'}"
            )
        return True
