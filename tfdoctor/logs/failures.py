"""The last error in a run, for when nothing explains it."""

import re
from dataclasses import dataclass

from tfdoctor.logs.quoting import quote
from tfdoctor.logs.record import Record
from tfdoctor.logs.tracebacks import traceback_of
from tfdoctor.logs.window import Sighting

# TensorFlow starts an error from inside a graph so, and says what is wrong just above the node.
_SAYS_NOTHING = re.compile(rb"\s*(?:Graph execution error|\d+ root error\(s\) found)")


@dataclass(frozen=True)
class Failure:
    message: str
    line: int
    location: str | None = None  # the last frame of the user's own code
    package: str | None = None  # the one that raised, unless the user's code did
    raised_at: str | None = None


def last_failure(run: Record) -> Failure | None:
    last = run.last("failure") or run.last("logged-failure")
    if last is None:
        return None
    traceback = traceback_of(last)
    own, raiser = traceback.users_frame, traceback.raiser
    return Failure(
        message=f"{last.quote} {_message_of_node(run, last)}".strip(),
        line=last.line,
        location=own.location if own else None,
        package=traceback.package or None,
        raised_at=raiser.location if raiser else None,
    )


def _message_of_node(run: Record, failure: Sighting) -> str:
    node = run.last("failed-node")
    if not (node and node.position > failure.position and _SAYS_NOTHING.match(failure.after)):
        return ""
    lines = [line for line in node.before.splitlines() if line.strip() and b"[[" not in line]
    return quote(b"", b"", lines[-1]) if lines else ""
