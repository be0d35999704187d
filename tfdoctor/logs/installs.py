"""What the output of a failed pip, uv or conda install says beyond its last line."""

import re
from dataclasses import replace

from tfdoctor.core.model import Finding
from tfdoctor.core.versions import numbers
from tfdoctor.core.wording import listed
from tfdoctor.logs.quoting import line_around
from tfdoctor.logs.record import Record

_PIN = re.compile(r"[=~]=(\d[\w.]{0,40})")
_OLDEST_OFFER = re.compile(rb"versions:[^\w)]{1,12}(\d[\w.]{0,40})")
_SOURCE = re.compile(
    rb"(?:Collecting |Processing \S{0,400}/(?=[\w.-]{1,80}-\d))([\w.-]{1,80}?)(?=-\d|[^\w.-])"
)
_REASON = re.compile(rb"^.{0,200}?(?:[a-z]Error: |\b[Ee]rror: ).*", re.M)
# Installers and build tools wrap the real error in these.
_WRAPPER = re.compile(
    rb"subprocess-exited|metadata-generation|legacy-install|[Cc]ommand .*(?:failed|non-zero)"
    rb"|[Ff]ailed to (?:build|download)|failed-wheel|build backend returned"
)
_CONFLICT = re.compile(
    rb"The user requested [^\n]+"
    rb"|(?:[\w.\[\]-]{1,80} ?[=\d]\S{0,40}|all versions of \S{1,80}) depends? on"
    rb" [\w.\[\]-]{1,80}\S*"
    rb"|(?<!conclude that )you require [\w.\[\]-]{1,80}[<=>~!]\S*"
    rb"|[\w.-]{1,80} [^\n,]{0,40}?(?=[ *]{1,3}is (?:not )?installable)"
)
_ABSENT = re.compile(r"([\w.-]+(?: [^,]*?)?)[ *,]+(?:which )?does not exist \(perhaps")
_MOST_SIDES = 4


def pin_is_for_other_python(record: Record) -> bool:
    """Whether pip skipped the pinned release for its Python, or offers only later ones."""
    for seen in record.sightings("requirement-unavailable"):
        if pin := _PIN.search(seen.values.get("requirement", "")):
            oldest = _OLDEST_OFFER.search(seen.matched + seen.after)
            skipped = rf"[:;] {re.escape(pin[1])}(?:\.0)? Requires-Python".encode()
            offers_later = oldest and numbers(pin[1]) < numbers(oldest[1].decode())[:2]
            if offers_later or re.search(skipped, seen.before):
                return True
    return False


def add_failed_build(finding: Finding, record: Record) -> Finding:
    last = record.last(finding.id)
    if last is None:
        return finding
    collected = [name.decode() for name in _SOURCE.findall(last.before)]
    if name := record.value(finding.id, "package") or "".join(collected[-1:]):
        finding = replace(finding, summary=f"{name} had to be built from source, and that failed")
    # pip prints the build's output above its own message, and uv prints it below.
    own_output = last.before.rpartition(b"\n")[0].rpartition(b"Collecting ")[2]
    reasons = [line for line in _REASON.findall(own_output) if not _WRAPPER.search(line)]
    reason = line_around(b"", reasons[-1], b"") if reasons else ""
    later = (record.last("compiler-error"), record.last("failure"))
    below = [error.quote for error in later if error and error.position > last.position]
    reason = reason or "".join(below[:1])
    shown = not reason or any(reason in line for line in finding.evidence)
    return finding if shown else replace(finding, evidence=(*finding.evidence, f"reason: {reason}"))


def add_absent_package(finding: Finding, record: Record) -> Finding:
    """mamba names it in a tree, before the words that a signature knows."""
    for seen in record.sightings(finding.id):
        if absent := _ABSENT.search(line_around(seen.before[-200:], seen.matched, b"")):
            summary = f"{absent[1]} is not on offer in the channels that were searched"
            return replace(finding, summary=summary)
    return finding


def add_conflict(finding: Finding, record: Record) -> Finding:
    """Names the requirements that exclude each other."""
    sides: dict[str, None] = {}
    for seen in record.sightings("resolver-reason"):
        for side in _CONFLICT.findall(seen.matched + seen.after):
            sides[line_around(b"", side, b"").rstrip(".,").replace("The user", "you")] = None
    if len(sides) < 2:
        return finding
    summary = f"No set of versions fits: {listed(sides, _MOST_SIDES)}"
    return replace(finding, summary=summary)
