"""A plan: ordered steps, each made of actions that a renderer quotes or `--apply` carries out."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, ClassVar, Literal

from tfdoctor.fix.confirmation import Confirmation

NEW_ENVIRONMENT = "./tensorflow-env"
BOUNDS_FILE = "tried-versions.txt"

# Who takes a step. Only the steps of "script" are ever run.
Actor = Literal["script", "user", "admin", "windows", "program", "nobody"]


@dataclass(frozen=True)
class Command:
    kind: ClassVar[str] = "command"
    words: tuple[str, ...]
    variables: dict[str, str] = field(default_factory=dict)
    if_exists: str | None = None  # a path that must exist, or the command is skipped
    unless_exists: str | None = None  # if this path exists, the command is skipped


@dataclass(frozen=True)
class ListEdit:
    """A change to a variable that holds several entries. The first separator joins them."""

    separators: str
    prepend: tuple[str, ...] = ()
    append: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()


@dataclass(frozen=True)
class Export:
    """Sets a variable in the user's shell, or unsets it if `value` is None.

    With an `edit`, the script changes the value that it finds, and `value` is the expected result.
    """

    kind: ClassVar[str] = "export"
    name: str
    value: str | None
    edit: ListEdit | None = None


@dataclass(frozen=True)
class WriteFile:
    kind: ClassVar[str] = "write-file"
    path: str
    lines: tuple[str, ...]


@dataclass(frozen=True)
class Symlink:
    kind: ClassVar[str] = "symlink"
    target: str
    link: str


@dataclass(frozen=True)
class Rename:
    kind: ClassVar[str] = "rename"
    path: str
    to: str


@dataclass(frozen=True)
class Activate:
    """Switches the user's shell to a new environment."""

    kind: ClassVar[str] = "activate"
    prefix: str
    conda: bool = False


Action = Command | Export | Symlink | Rename | WriteFile | Activate
Operation = Mapping[str, Any]  # as transaction/operations.py takes it


@dataclass(frozen=True)
class Work:
    """One change in two forms: the actions to type by hand, and the transaction's operations."""

    actions: tuple[Action, ...] = ()
    operations: tuple[Operation, ...] = ()

    @classmethod
    def of(cls, actions: Iterable[Command | Symlink | Rename]) -> "Work":
        """For actions that the transaction carries out just as they are."""
        unique: list[Command | Symlink | Rename] = []
        for action in actions:
            if action not in unique:
                unique.append(action)
        return cls(tuple(unique), tuple({"kind": each.kind, **asdict(each)} for each in unique))

    def __add__(self, other: "Work") -> "Work":
        more = tuple(action for action in other.actions if action not in self.actions)
        return Work(self.actions + more, self.operations + other.operations)


@dataclass(frozen=True)
class Target:
    """The environment that a plan changes. With `create`, it does not exist yet."""

    prefix: str
    python: str
    uv: str | None = None  # the program, where it takes the place of pip
    bounds: dict[str, str] = field(default_factory=dict)
    project_files: tuple[str, ...] = ()
    create: tuple[str, ...] = ()


@dataclass(frozen=True)
class Step:
    text: str
    cures: tuple[str, ...]
    actor: Actor = "script"
    actions: tuple[Action, ...] = ()
    alternative: bool = False  # another route to the same cure
    warnings: tuple[str, ...] = ()  # what else it would break
    to_keep: tuple[Command, ...] = ()  # commands that make its variables permanent
    profile: str | None = None  # or the file that its exports must be added to
    operations: tuple[Operation, ...] = ()

    def is_for_the_shell(self, action: Action) -> bool:
        """Whether a script runs this action itself, and does not leave it to the transaction."""
        return not self.operations or isinstance(action, Activate)


@dataclass(frozen=True)
class Plan:
    kind: ClassVar[str] = "plan"
    python: str | None
    reasons: dict[str, str]  # each finding's id and summary
    steps: tuple[Step, ...]
    for_windows: bool = False
    target: Target | None = None
    confirmation: Confirmation | None = None

    @property
    def is_refused(self) -> bool:
        return self.confirmation is not None and self.confirmation.status == "refused"

    @property
    def runnable(self) -> tuple[Step, ...]:
        return tuple(step for step in self.steps if step.actor == "script" and not step.alternative)

    def has_admin_route(self, step: Step) -> bool:
        """Whether an admin could cure the same thing another way."""
        return any(
            other.alternative
            and other.actor in ("admin", "windows")
            and {*other.cures} & {*step.cures}
            for other in self.steps
        )
