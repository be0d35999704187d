"""Decides which of the messages seen are causes, and which only follow from another."""

from dataclasses import dataclass

from tfdoctor.core.model import SEVERITIES, Effect, Severity
from tfdoctor.knowledge.causes import catalogue
from tfdoctor.logs.numeric_clues import measured_clues
from tfdoctor.logs.record import Record
from tfdoctor.logs.signatures import Signature


@dataclass(frozen=True)
class RootCause:
    """One cause's signatures, the strongest first, and those of others that it explains."""

    signatures: list[Signature]
    consequences: list[Signature]

    @property
    def fatal(self) -> list[Signature]:
        return [signature for signature in self.signatures + self.consequences if signature.fatal]

    @property
    def severity(self) -> Severity:
        return "error" if self.fatal else _severity(self.signatures[0])

    @property
    def effect(self) -> Effect | None:
        return (self.fatal or self.signatures)[0].effect


def root_causes(record: Record) -> list[RootCause]:
    """What ended the program comes first, the latest before the others; then the log's order."""
    remaining = sorted(_applicable(record), key=_weakness)
    explained_by = _remove_consequences(remaining)
    roots = [
        RootCause(
            [signature for signature in remaining if signature.id == name],
            [signature for signature, root in explained_by.items() if root == name],
        )
        for name in dict.fromkeys(signature.id for signature in remaining)
    ]

    def rank(root: RootCause) -> tuple[int, ...]:
        lead = root.signatures[0]
        ended_at = max((record.latest[signature].position for signature in root.fatal), default=0)
        first_at = record.seen[lead][0].position
        severity = SEVERITIES.index(root.severity)
        return severity, not root.fatal, bool(lead.could_be), -ended_at, first_at

    return sorted(roots, key=rank)


def _applicable(record: Record) -> list[Signature]:
    present = {signature.id for signature in record.seen} | measured_clues(record)
    return [
        signature
        for signature in record.seen
        if signature.id in catalogue()
        and (not signature.needs or present.intersection(signature.needs))
        and not present.intersection(signature.unless)
    ]


def _remove_consequences(remaining: list[Signature]) -> dict[Signature, str]:
    """The weakest go first, and one at a time, so that two can never cancel each other."""
    explained_by: dict[Signature, str] = {}
    for signature in remaining[::-1]:
        rivals = [*((other, other.id) for other in remaining), *explained_by.items()]
        for rival, root in rivals:
            if root != signature.id and _yields(signature, rival):
                remaining.remove(signature)
                explained_by[signature] = root
                if all(other.id != signature.id for other in remaining):
                    explained_by |= {
                        s: root for s, by in explained_by.items() if by == signature.id
                    }
                break
    return explained_by


def _yields(signature: Signature, rival: Signature) -> bool:
    """A guess explains away other guesses and harmless lines, but nothing that is certain."""
    if rival.id == signature.id or _severity(rival) == "info":
        return False
    if rival.could_be and not signature.could_be and _severity(signature) != "info":
        return False
    return not {rival.id, catalogue()[rival.id].group}.isdisjoint(signature.yields_to)


def _weakness(signature: Signature) -> tuple[int, ...]:
    harmless = _severity(signature) == "info"
    severity = SEVERITIES.index(_severity(signature))
    return harmless, bool(signature.could_be), severity, not signature.says, not signature.fatal


def _severity(signature: Signature) -> Severity:
    return signature.severity or catalogue()[signature.id].severity
