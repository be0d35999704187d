"""Reads and writes node sets such as gpu[001-512]."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from math import prod
from pathlib import Path

from ClusterShell.NodeSet import RESOLVER_NOGROUP, NodeSet, NodeSetException
from ClusterShell.NodeUtils import GroupResolverError, GroupResolverSourceError, GroupSourceError

from tfdoctor.cluster.hostfiles import is_ipv6, read_hostfile
from tfdoctor.core.errors import InputError

MOST_NODES = 100_000
# Ranges may overlap or be taken away again, but each has to be written out first.
MOST_WRITTEN_OUT = 5 * MOST_NODES
_LONGEST_TERM = 255
# A name becomes an argument of ssh and the name of a file: no leading dash, and no slash.
_NAME = re.compile(r"(\w[\w.-]{0,31}@)?(\w[\w.-]{0,199}|(?P<address>[\da-fA-F:.]{2,45}))", re.ASCII)
_LAST_NUMBER = re.compile(r"(.*\D|)(\d+)(\D*)", re.ASCII)
# Folding along several numbers takes quadratic time on scattered names, such as ip-10-3-77-201.
_MOST_RUNS = 200
_TERM = re.compile(r"(^|[,!&^])((?:\[[^][]*\]|[^,!&^])*)")
_RANGES = re.compile(r"\[([^][]*)\]")
_RANGE = re.compile(r"(\d{1,30})(?:-(\d{1,30})(?:/0*([1-9]\d{0,29}))?)?", re.ASCII)


def expand(pattern: str) -> list[str]:
    """Raises ValueError with a message for the user.

    ClusterShell gets one term at a time, because it takes quadratic time on a long list.
    """
    _require_few(_names_written_in(pattern))
    names: dict[str, None] = {}
    for operator, term in _terms(pattern):
        members = dict.fromkeys(_members(term))
        if operator == "&":
            names = {name: None for name in members if name in names}
            continue
        for name in members:
            if operator == "!" or (operator == "^" and name in names):
                names.pop(name, None)
            else:
                names[name] = None
    for name in names:
        if not _is_host_name(name):
            raise ValueError(f"{name!r:.60} is not a host name")
    if not names:
        raise ValueError(f"{pattern!r:.60} names no node")
    return list(names)


def chosen_nodes(patterns: Iterable[str], hostfile: Path | None) -> list[str]:
    places = dict.fromkeys(patterns, "--nodes")
    for place, pattern in read_hostfile(hostfile) if hostfile else ():
        places.setdefault(pattern, place)
    written = 0
    for pattern, place in places.items():
        with _refused_at(place):
            written += _names_written_in(pattern)
            _require_few(written)
    names: dict[str, None] = {}
    for pattern, place in places.items():
        with _refused_at(place):
            names |= dict.fromkeys(expand(pattern))
        if len(names) > MOST_NODES:
            raise InputError(f"{place}: more than the limit of {MOST_NODES} nodes")
    return list(names)


def fold(names: Iterable[str]) -> str:
    """The name of a saved snapshot need not be a host's. Such a name is listed unchanged."""
    numbers: dict[tuple[str, str], list[str]] = defaultdict(list)
    others = []
    for name in names:
        parts = _LAST_NUMBER.fullmatch(name)
        if parts and _is_host_name(name) and not re.search(r"\d{19}", name):
            numbers[parts[1], parts[3]].append(parts[2])
        else:
            others.append(name)
    runs = [f"{head}[{','.join(each)}]{tail}" for (head, tail), each in numbers.items()]
    together = [",".join(runs)] if 0 < len(runs) <= _MOST_RUNS else runs
    return ",".join([*(str(NodeSet(run, resolver=RESOLVER_NOGROUP)) for run in together), *others])


def natural_order(name: str) -> tuple[list[str], str]:
    """A sort key that puts gpu9 before gpu10."""
    return [part.zfill(20) for part in re.split(r"(\d+)", name)], name


@contextmanager
def _refused_at(place: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise InputError(f"{place}: {error}") from error


def _is_host_name(name: str) -> bool:
    found = _NAME.fullmatch(name)
    return found is not None and (not found["address"] or is_ipv6(name))


def _terms(pattern: str) -> list[tuple[str, str]]:
    """Each with the operator before it."""
    terms = [(operator, term.strip()) for operator, term in _TERM.findall(pattern)]
    if pattern and not all(term for _, term in terms):
        raise ValueError(f"{pattern!r:.60} is not a node set: an operator lacks its node")
    return terms


def _members(term: str) -> Iterable[str]:
    if _is_host_name(term):
        return [term]
    try:
        return list(NodeSet(term))
    except GroupResolverSourceError as error:
        raise ValueError(f"ClusterShell has no source of groups called {error}") from error
    except (NodeSetException, GroupResolverError, GroupSourceError, ValueError) as error:
        raise ValueError(f"{term!r:.60} is not a node set: {error!s:.200}") from error


def _require_few(written: int) -> None:
    if written > MOST_WRITTEN_OUT:
        raise ValueError(
            f"more than the limit of {MOST_NODES} nodes, or of {MOST_WRITTEN_OUT} with repeats"
        )


def _names_written_in(pattern: str) -> int:
    """Counted first, because ClusterShell would fill the memory with a mistyped range."""
    total = 0
    for _, term in _terms(pattern):
        plain = _RANGES.sub("0", term)
        if len(plain) > _LONGEST_TERM:
            raise ValueError(f"{term!r:.60} is too long for a host name")
        if "[" in plain or "]" in plain:
            raise ValueError(f"{term!r:.60} is not a node set: its brackets do not pair up")
        total += prod(
            sum(_length(span, term) for span in ranges.split(","))
            for ranges in _RANGES.findall(term)
        )
    return total


def _length(span: str, term: str) -> int:
    found = _RANGE.fullmatch(re.sub(" ?([-/]) ?", r"\1", span.strip()))
    if not found or int(found[2] or found[1]) < int(found[1]):
        raise ValueError(f"{term!r:.60} is not a node set: {span!r:.40} is not a range such as 1-8")
    return (int(found[2] or found[1]) - int(found[1])) // int(found[3] or 1) + 1
