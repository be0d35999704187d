"""A site's policy: what it requires of a machine, and how it weighs tfdoctor's findings."""

from msgspec import Struct, field

from tfdoctor.core.model import Severity
from tfdoctor.diagnosis.policy.ranges import Range


class Policy(Struct, frozen=True):
    driver: Range | None = None
    tensorflow: Range | None = None
    gpus: Range | None = None
    channels: tuple[str, ...] | None = None
    ignore: dict[str, str] = field(default_factory=dict)  # a finding's id, and the reason
    severity: dict[str, Severity] = field(default_factory=dict)
