"""A list of causes as a page of the manual. docs/findings.md is made from it."""

from itertools import groupby

from tfdoctor.diagnosis.cause_list import CauseList
from tfdoctor.output.causes.text import rows
from tfdoctor.output.options import RenderOptions


def render(listing: CauseList, options: RenderOptions) -> str:
    blocks = []
    for group, members in groupby(listing.causes, lambda cause: cause.group):
        blocks.append(f"## {group}\n")
        for cause in members:
            items = "".join(f"- **{label.capitalize()}:** {text}\n" for label, text in rows(cause))
            blocks.append(f"### {cause.id}\n\n{cause.title}.\n\n{items}".replace("<", "&lt;"))
    return "\n".join(blocks)
