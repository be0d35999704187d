"""A list of causes as data."""

import json

from tfdoctor.diagnosis.cause_list import CauseList
from tfdoctor.output.options import RenderOptions

SCHEMA = 1
_FIELDS = ("id", "group", "scope", "severity", "title", "why", "fix", "does_not_work")


def render(listing: CauseList, options: RenderOptions) -> str:
    entries = [{name: getattr(cause, name) for name in _FIELDS} for cause in listing.causes]
    return json.dumps({"schema": SCHEMA, "causes": entries}, indent=2) + "\n"
