"""Remedies, as data. Only the planner turns them into commands."""

from dataclasses import KW_ONLY, dataclass
from typing import ClassVar, Literal

Actor = Literal["user", "admin", "windows", "program"]


@dataclass(frozen=True)
class Remedy:
    """`text` says it in words. An `alternative` is a second route: shown, but never run."""

    kind: ClassVar[str]
    text: str
    _: KW_ONLY
    alternative: bool = False


@dataclass(frozen=True)
class Install(Remedy):
    """Install Python requirements. Those named in `reinstall` are written again even if present.

    With `new_release`, TensorFlow itself changes, which voids what other remedies would do to the
    packages and files of the old one. With `other_suspects`, the fix first tries which of those and
    of the requirements are really needed. With `trial`, it installs the newest version of its one
    requirement that passes that trial.
    """

    kind = "install"
    requirements: tuple[str, ...]
    reinstall: tuple[str, ...] = ()
    new_release: bool = False
    no_dependencies: bool = False
    other_suspects: tuple[str, ...] | None = None
    trial: str | None = None


@dataclass(frozen=True)
class CondaInstall(Remedy):
    """Install conda match specs from one channel. `cuda` is the driver's, for a blind solver."""

    kind = "conda-install"
    specs: tuple[str, ...]
    channel: str = "conda-forge"
    cuda: str | None = None
    reinstall: bool = False
    new_release: bool = False


@dataclass(frozen=True)
class Remove(Remedy):
    """Uninstall Python distributions or, with `conda`, conda packages, and nothing else."""

    kind = "remove"
    names: tuple[str, ...]
    conda: bool = False


@dataclass(frozen=True)
class MoveAside(Remedy):
    """Rename a file or folder of the environment that is in the way. Nothing is deleted."""

    kind = "move-aside"
    path: str


@dataclass(frozen=True)
class Link(Remedy):
    """Make `link` a symbolic link to `target`."""

    kind = "link"
    target: str
    link: str


@dataclass(frozen=True)
class SetVariable(Remedy):
    """Set an environment variable; a `value` of None unsets it."""

    kind = "set-variable"
    name: str
    value: str | None


@dataclass(frozen=True)
class EditPath(Remedy):
    """Put folders first in a search path such as LD_LIBRARY_PATH, or take folders out of it."""

    kind = "edit-path"
    name: str
    prepend: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()


@dataclass(frozen=True)
class NewEnvironment(Remedy):
    """Make a fresh environment, because the target cannot be cured in place."""

    kind = "new-environment"
    python: str
    requirements: tuple[str, ...]


@dataclass(frozen=True)
class Advice(Remedy):
    """Something that a person must do. Each command is a list of words, shown and never run."""

    kind = "advice"
    actor: Actor = "user"
    commands: tuple[tuple[str, ...], ...] = ()


@dataclass(frozen=True)
class NoSafeFix(Remedy):
    """Nothing that tfdoctor knows cures this; `text` says why."""

    kind = "no-safe-fix"
