"""Finds the causes that a log shows, by the signatures in the catalogue."""

from tfdoctor.core.model import Finding
from tfdoctor.logs.scanner import LogScanner

__all__ = ["LogScanner", "explain_text"]


def explain_text(text: str) -> tuple[Finding, ...]:
    """The root cause first, and harmless messages last, as `info`.

    A cause that only disables the GPU has the effect "no-gpus", so it explains no exception.
    """
    scanner = LogScanner()
    scanner.feed(text.encode("utf-8", "replace"))
    return scanner.findings()
