"""The outputs of a Jupyter notebook, as one log. Its code and prose are left out."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from tfdoctor.core.errors import InputError
from tfdoctor.core.wording import MIB, size

LARGEST_NOTEBOOK = 64 * MIB

_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{\s*"(?:cells|metadata|nbformat|nbformat_minor)"\s*:')
_OWN_KEY = re.compile(rb'"(?:cells|nbformat|kernelspec)"\s*:')


def is_notebook(head: bytes) -> bool:
    return bool(_START.match(head) and _OWN_KEY.search(head))


def notebook_output(chunks: Iterable[bytes], name: str) -> Iterator[bytes]:
    for cell in _objects(_parse(chunks, name), "cells"):
        for output in _objects(cell, "outputs"):
            yield _text(output).encode("utf-8", "replace")


def _parse(chunks: Iterable[bytes], name: str) -> Any:
    data = bytearray()
    for chunk in chunks:
        data += chunk
        if len(data) > LARGEST_NOTEBOOK:
            raise InputError(
                f"{name} is a notebook above the limit of {size(LARGEST_NOTEBOOK)};"
                " save the failing cell's output as text"
            )
    try:
        return json.loads(data.decode("utf-8-sig", "replace"), strict=False)
    except RecursionError as error:
        raise InputError(f"{name} is a notebook that is nested too deeply") from error
    except ValueError as error:
        raise InputError(f"{name} is a damaged notebook: {error}") from error


def _objects(parent: dict[str, Any], key: str) -> list[dict[str, Any]]:
    items = parent.get(key)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


def _text(output: dict[str, Any]) -> str:
    if output.get("output_type") == "error":
        said = f"{_joined(output.get('ename'))}: {_joined(output.get('evalue'))}"
        return (_joined(output.get("traceback"), "\n") or said) + "\n"
    data = output.get("data")
    text = _joined(data.get("text/plain") if isinstance(data, dict) else output.get("text"))
    return text if text.endswith("\n") else text + "\n"


def _joined(value: object, separator: str = "") -> str:
    """A notebook holds text as one string or as a list of them."""
    parts = value if isinstance(value, list) else [value]
    return separator.join(part for part in parts if isinstance(part, str))
