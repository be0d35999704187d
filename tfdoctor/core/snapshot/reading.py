"""Reads snapshots, from a file or from among whatever else the target printed."""

import json
import re
from pathlib import Path

from tfdoctor.core.errors import InputError
from tfdoctor.core.files import read_text
from tfdoctor.core.records import as_record
from tfdoctor.core.snapshot import SCHEMA, Snapshot

LARGEST_SNAPSHOT = 32 << 20
_KEYS_OF_REPORTS = {"findings", "nodes", "differences", "causes", "releases", "release"}
_START = re.compile(r'\{\s{0,64}"format":\s{0,64}"tfdoctor-snapshot"')


def find_snapshot(output: str) -> str | None:
    """The probe's own line, without a banner or a sitecustomize's chatter."""
    starts = [found.start() for found in _START.finditer(output)]
    return output[starts[-1] :].partition("\n")[0] if starts else None


def load_snapshot(path: Path) -> Snapshot:
    return parse_snapshot(read_text(path, LARGEST_SNAPSHOT), str(path))


def parse_snapshot(text: str, source: str) -> Snapshot:
    """`source` names the text in an error."""
    if not text.strip():
        raise InputError(f"{source} is empty")
    start = _START.search(text)
    try:
        data = json.JSONDecoder().raw_decode(text, start.start())[0] if start else json.loads(text)
    except RecursionError as error:
        raise InputError(f"{source} is not a snapshot: it is nested too deeply") from error
    except ValueError as error:
        what = "a damaged snapshot" if start else "not a snapshot: it is not JSON"
        raise InputError(f"{source} is {what} ({error})") from error
    if isinstance(data, dict) and data.keys() & _KEYS_OF_REPORTS:
        raise InputError(f"{source} is a report; a snapshot comes from `tfdoctor snapshot`")
    if not isinstance(data, dict) or type(data.get("schema")) is not int or data["schema"] < 1:
        raise InputError(f"{source} is not a snapshot: it has no schema number")
    if data["schema"] > SCHEMA:
        raise InputError(
            f"{source} has schema {data['schema']}, and this tfdoctor reads up to {SCHEMA}: "
            "upgrade tfdoctor"
        )
    try:
        return as_record(Snapshot, data)
    except ValueError as error:
        raise InputError(f"{source} is a damaged snapshot: {error}") from error
