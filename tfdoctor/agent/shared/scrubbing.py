"""Takes passwords, tokens and keys out of what the probe has recorded, before it is printed."""

import os
import re
from typing import Any, List

from .common import MASK, Facts
from .credentials import Clue, credentials_among, credentials_in, replaced

# The fields that quote other programs. Paths and versions elsewhere must stay exact.
_QUOTED = ("output", "error", "said", "failures", "messages", "processes")
_ENDS_IN_PATH = r"""(?:^|[\s=:;"'(])(?:[~.]{0,2}/(?!/)|[A-Za-z]:\\)[^\s=:;"'(?]*\Z"""
_LEAST_LENGTH = 8  # a shorter value would be found in ordinary words


def scrubbed(recorded: Facts) -> Facts:
    known = _secrets_of_the_shell()
    # A password may also be a folder's name, so a path loses only what cannot be one.
    unmistakable = [secret for secret in known if len(secret) >= 16 and not secret.isalpha()]
    variables = recorded.get("variables", {})
    found: List[str] = []
    clean = {
        name: _masked(value, unmistakable, found, random_words=False)
        for name, value in variables.items()
    }
    if found:  # search paths and XLA's folders were worked out from the variables
        recorded = _without_traces(dict(recorded, variables=clean), found)
    result: Facts = _without_quoted_secrets(recorded, known)
    return result


def _secrets_of_the_shell() -> List[str]:
    secrets = credentials_among(os.environ)
    for value in os.environ.values():
        secrets.update(re.findall(r"://[^\s/@:]*:([^\s@]+)@", value) if "://" in value else [])
    return [each for each in secrets if len(each) >= _LEAST_LENGTH and not os.path.exists(each)]


def _masked(text: str, known: List[str], found: List[str], random_words: bool = True) -> str:
    """Adds to `found` what it takes out."""
    clues = credentials_in(text, random_words)
    spans = [(clue.start, clue.end) for clue in clues if not _is_in_path(text, clue)]
    for secret in known:
        if secret in text:
            spans += [each.span() for each in re.finditer(re.escape(secret), text)]
    found += [text[start:end] for start, end in spans]
    return replaced(text, [(start, end, MASK) for start, end in spans])


def _is_in_path(text: str, clue: Clue) -> bool:
    """A folder such as hf_env310 looks like a token, but the checks need its exact name."""
    before, name = text[max(0, clue.cue - 1000) : clue.cue], text[clue.cue : clue.start]
    return bool(re.search(_ENDS_IN_PATH, before)) and not re.search(r"[\s=]", name)


def _without_quoted_secrets(value: Any, known: List[str], is_quoted: bool = False) -> Any:
    if isinstance(value, dict):
        return {
            key: _without_quoted_secrets(item, known, is_quoted or key in _QUOTED)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_without_quoted_secrets(item, known, is_quoted) for item in value]
    return _masked(value, known, []) if is_quoted and isinstance(value, str) else value


def _without_traces(value: Any, secrets: List[str]) -> Any:
    """A search path is split at colons, which leaves "password@host" as an entry of its own."""
    if isinstance(value, dict):
        return {
            _without_traces(key, secrets): _without_traces(item, secrets)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_without_traces(item, secrets) for item in value]
    for secret in secrets if isinstance(value, str) else ():
        tail = secret.rpartition(":")[2].strip("\"'")
        value = value.replace(tail + "@", MASK + "@") if tail else value
        value = value.replace(tail, MASK) if len(tail) >= 16 else value
    return value
