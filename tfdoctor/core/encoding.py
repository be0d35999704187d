"""Turns the user's bytes into text."""

import json
import math

_ENCODINGS = ["utf_8", "cp1252", "cp1251", "cp850", "cp866", "gb18030", "cp932"]


def unicode_form(start: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, from the start of a file. One stray byte does not change it."""
    return json.detect_encoding(start)


def line_as_text(line: bytes) -> str:
    """Programs that share a log may each write in another Windows code page."""
    from charset_normalizer import from_bytes

    return str(from_bytes(line, cp_isolation=_ENCODINGS, threshold=math.inf).best())
