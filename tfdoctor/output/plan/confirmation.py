"""What the dry run said, in the words that the text and the scripts share."""

from collections.abc import Iterator

from tfdoctor.core.wording import listed, size
from tfdoctor.fix.confirmation import Change, Confirmation


def headline(confirmation: Confirmation) -> str:
    who, reason = listed(confirmation.installers), (confirmation.reason or "").rstrip(".")
    if confirmation.status == "refused":
        return f"This plan cannot be carried out, because {who} refuses it: {reason}."
    if confirmation.status == "unconfirmed":
        return f"This plan is unconfirmed: {reason}."
    return f"A dry run of {who} has confirmed this plan." if who else "This plan installs nothing."


def details(confirmation: Confirmation) -> Iterator[tuple[str, str]]:
    """Lines with a label. A package's name and version are one word, so they stay together."""
    if confirmation.status != "confirmed":
        return
    if confirmation.added:
        yield "add", ", ".join(f"{each.name}=={each.after}" for each in confirmation.added)
    for change in confirmation.changed:
        yield "change", _changed(change)
    if confirmation.removed:
        yield "remove", ", ".join(f"{each.name}=={each.before}" for each in confirmation.removed)
    download = confirmation.download_bytes
    yield "download", "unknown" if download is None else size(download) if download else "nothing"
    for note in confirmation.notes:
        yield "note", note


def comment_lines(confirmation: Confirmation | None) -> list[str]:
    if confirmation is None:
        return []
    return [
        headline(confirmation),
        *(f"  {label}: {text}" for label, text in details(confirmation)),
    ]


def _changed(change: Change) -> str:
    if change.before == change.after:
        return f"{change.name} {change.before} is installed again"
    return f"{change.name} from {change.before} to {change.after}"
