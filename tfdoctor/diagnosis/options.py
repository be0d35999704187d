"""What the user asked of a report."""

from typing import TYPE_CHECKING, NamedTuple

from tfdoctor.diagnosis.selection import Selection

if TYPE_CHECKING:
    from tfdoctor.core.model import Scope
    from tfdoctor.diagnosis.policy import Policy


class ReportOptions(NamedTuple):
    selection: Selection = Selection()
    policy: "Policy | None" = None
    scope: "Scope | None" = None
    # The options that make a suggested command examine the same thing. None suggests no command.
    same_target: str | None = ""


DEFAULTS = ReportOptions()
