"""Takes passwords, tokens and keys out of what the probe has recorded, before it is printed."""

import os
import re
from typing import Any, Iterator, List, Match

from .common import Facts

MASK = "***"
# The fields that quote other programs. Paths and versions elsewhere must stay exact.
_QUOTED = ("output", "error", "said", "failures", "messages", "processes")
_SECRET_NAME = (
    r"(?:token|secret|passw(?:or)?d|passphrase|credentials?|(?:api|access|private|account)key"
    r"|(?<=[_.-])(?:key|pass|pwd|pat|auth))"
)
_VALUE = r"""(?:"[^"\n]*"|'[^'\n]*'|[^\s"']+)"""
# The one group of each is the secret.
_SHAPES = (
    r"://([^\s/@:]{0,256}:\S{0,512}|[^\s/@]{1,512})@",
    r"://[^\s/]{1,256}/t/([^\s/]+)",
    r"[?&](?:sig|signature|x-(?:amz|goog)-signature|code|key|auth)=([^\s&\"']+)",
    r"\b(?:Bearer|Authorization\W{1,4}(?:Basic|token)) ([\w.~+/=-]{8,})",
    _SECRET_NAME + r"(?:=|[\"']: ?|: (?=\S*\d))(" + _VALUE + ")",
    r"(?<!\S)--[\w-]{0,64}" + _SECRET_NAME + r" +(?!-)(" + _VALUE + ")",
    r"\b((?:hf|gh[pousr]|github_pat)_(?=\w{0,40}\d|\w{30})\w{12,}|(?:sk|glpat|xox[abp])-[\w-]{20,}"
    r"|A[KS]IA\w{16}\b|eyJ[\w-]{8,512}\.eyJ[\w.-]+)",
)
# Most texts have none of these, and are spared the cost of compiling the shapes.
_HINTS = ("://", "=", "--", ": ", '":', "earer", "hf_", "gh", "github", "sk-", "glpat", "xox", "IA")
_LEAST_LENGTH = 8  # a shorter value would be found in ordinary words


def scrubbed(recorded: Facts) -> Facts:
    """`masked` names the variables whose recorded value is not the real one."""
    known = sorted(_secrets_of_the_shell(), key=len, reverse=True)
    # A password may also be a folder's name, so a path loses only what cannot be one.
    unmistakable = [secret for secret in known if len(secret) >= 16 and not secret.isalpha()]
    variables = recorded.get("variables", {})
    found: List[str] = []
    clean = {name: _masked(value, unmistakable, found) for name, value in variables.items()}
    changed = [name for name in variables if clean[name] != variables[name]]
    if changed:  # search paths and XLA's folders were worked out from the variables
        recorded = _replaced(dict(recorded, variables=clean), found)
        recorded["masked"] = changed
    result: Facts = _without_quoted_secrets(recorded, known)
    return result


def _secrets_of_the_shell() -> Iterator[str]:
    for name, value in os.environ.items():
        secrets = re.findall(r"://[^\s/@:]*:([^\s@]+)@", value) if "://" in value else []
        if re.search(_SECRET_NAME + "$", name.lower()) and not os.path.exists(value):
            secrets.append(value)
        yield from (secret for secret in secrets if len(secret) >= _LEAST_LENGTH)


def _masked(text: str, known: List[str], found: List[str]) -> str:
    """Adds to `found` what it takes out."""

    def mask(match: Match[str]) -> str:
        found.append(match.group(1))
        return text[match.start() : match.start(1)] + MASK + text[match.end(1) : match.end()]

    for secret in known:
        if secret in text:
            found.append(secret)
            text = text.replace(secret, MASK)
    for shape in _SHAPES if any(hint in text for hint in _HINTS) else ():
        text = re.sub(shape, mask, text, flags=re.IGNORECASE)
    return text


def _without_quoted_secrets(value: Any, known: List[str], is_quoted: bool = False) -> Any:
    if isinstance(value, dict):
        return {
            key: _without_quoted_secrets(item, known, is_quoted or key in _QUOTED)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_without_quoted_secrets(item, known, is_quoted) for item in value]
    return _masked(value, known, []) if is_quoted and isinstance(value, str) else value


def _replaced(value: Any, secrets: List[str]) -> Any:
    """A search path is split at colons, which leaves "password@host" as an entry of its own."""
    if isinstance(value, dict):
        return {_replaced(key, secrets): _replaced(item, secrets) for key, item in value.items()}
    if isinstance(value, list):
        return [_replaced(item, secrets) for item in value]
    for secret in secrets if isinstance(value, str) else ():
        tail = secret.rpartition(":")[2].strip("\"'")
        value = value.replace(tail + "@", MASK + "@") if tail else value
        value = value.replace(tail, MASK) if len(tail) >= 16 else value
    return value
