"""A list of causes by group, or one cause in full."""

from collections.abc import Iterable
from itertools import groupby

from tfdoctor.diagnosis.cause_list import CauseList
from tfdoctor.knowledge.causes import Cause
from tfdoctor.output.layout import Layout
from tfdoctor.output.options import RenderOptions


def render(listing: CauseList, options: RenderOptions) -> str:
    if listing.is_one_by_id:
        return _entry(listing.causes[0], options.layout)
    return _index(listing.causes, options.layout)


def rows(cause: Cause) -> list[tuple[str, str]]:
    every = [
        ("kind", f"severity {cause.severity}, scope {cause.scope}, group {cause.group}"),
        ("why", cause.why),
        ("fix", cause.fix),
        ("does not help", cause.does_not_work),
    ]
    return [(label, text) for label, text in every if text]


def _index(causes: Iterable[Cause], layout: Layout) -> str:
    lines = []
    for group, members in groupby(causes, lambda cause: cause.group):
        lines += [layout.paint(layout.wrap(group)[0], "bold")]
        lines += [*layout.table(((cause.id, cause.title) for cause in members), 31), ""]
    return "\n".join([*lines, "For the details of one: tfdoctor checks ID\n"])


def _entry(cause: Cause, layout: Layout) -> str:
    heading = [layout.paint(line, "bold") for line in layout.wrap(f"{cause.id}: {cause.title}")]
    return "\n".join([*heading, *layout.table(rows(cause))]) + "\n"
