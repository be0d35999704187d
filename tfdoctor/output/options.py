"""What a format may need to know besides the result."""

from typing import TYPE_CHECKING, NamedTuple

from tfdoctor.output.layout import Layout

if TYPE_CHECKING:
    from tfdoctor.core.model import Severity


class RenderOptions(NamedTuple):
    layout: Layout = Layout()
    fail_on: "Severity" = "error"  # for JUnit, which has no warnings
    show_all: bool = False  # whether a long list is given in full
    same_target: str | None = None  # options for the commands that a plan suggests, if any


DEFAULTS = RenderOptions()
