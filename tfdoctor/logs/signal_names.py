"""A shell's word for the signal that ended a program, such as Killed, in any language.

The same words occur in sentences and in data, so the surrounding text decides.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from tfdoctor.knowledge.datafile import read_yaml
from tfdoctor.logs.template import SPACE, WRAP, Template

_NEARBY = 60
_AFTER_JOB = re.compile(r"(?:\d\S{0,2} ?\S{0,9} ?[:\uff1a] *\d{3,8}|\[\d+\] *[+-]? *\d*) +$")
_AFTER_NUMBER = re.compile(r"(?i:signal):? \d{1,2} \($")
_IN_SENTENCE = re.compile(
    r"(?:,|\b[A-Z][a-z]+|\b(?:was|were|is|are|be|been|being|gets?|got|not|and|or|who)) $"
    r"|[\u3040-\u9fff]$"
)
_ENDS_REPORT = re.compile(r"[ *`]*(?:[\r\n]|$)|: (?:9|11)\b| {2,40}\S| ?[(\uff08]\D| python")
# A command, a prompt or the next message, on a line that a paste has joined.
_NEXT_MESSAGE = re.compile(
    r" (?:\S{0,40}[/@=$]|[a-z]{3,20}: |\d{4}-\d\d-|[IWEF]\d{4} |Epoch \d|Traceback|WARNING|ERROR)"
)
_SENTENCE_GOES_ON = re.compile(r"\w| [A-Z][a-z]+\b")


@cache
def translations() -> dict[str, list[str]]:
    return read_yaml(Path(__file__).with_suffix(".yaml"), dict[str, list[str]])


@dataclass(frozen=True)
class SignalName(Template):
    @property
    def is_exact(self) -> bool:
        return True

    @cached_property
    def anchors(self) -> frozenset[bytes]:
        """None for a word in another script, since `normalize` removes all of its letters."""
        return super().anchors if self.text[0].isascii() else frozenset()

    def exact_matches(self, text: bytes, start: int, end: int) -> Iterator[re.Match[bytes]]:
        if text.find(self.text.encode()[0], start, end) >= 0:  # far faster than the pattern
            yield from filter(self._is_report, super().exact_matches(text, start, end))

    @cached_property
    def _exact_pattern(self) -> re.Pattern[bytes]:
        letters = [self.text[0].encode(), *map(_letter, self.text[1:])]
        return re.compile(WRAP.encode().join(letters))

    def _is_report(self, match: re.Match[bytes]) -> bool:
        text, (start, end) = match.string, match.span()
        before, after = (
            part.decode(errors="replace").replace("\xa0", " ")
            for part in (text[max(0, start - _NEARBY) : start], text[end : end + _NEARBY])
        )
        before = before.rpartition("\n")[2]
        if _AFTER_JOB.search(before) and not _SENTENCE_GOES_ON.match(after):
            return True
        if self.text.islower():
            return False
        if _AFTER_NUMBER.search(before):
            return after.startswith(")")
        ends = _ENDS_REPORT.match(after) or _NEXT_MESSAGE.match(after)
        return bool(ends) and not _IN_SENTENCE.search(before)


def _letter(letter: str) -> bytes:
    """An accented letter is one byte in a Windows code page."""
    if letter == " ":
        return SPACE.encode()
    written = re.escape(letter.encode())
    return written if letter.isascii() else b"(?:%b|[\x80-\xff])" % written
