"""Reads the host files of Slurm, Grid Engine, PBS, LSF and MPI, and keeps only the nodes."""

import ipaddress
import re
from collections.abc import Iterator
from pathlib import Path

from tfdoctor.core.errors import InputError
from tfdoctor.core.files import read_text

LARGEST_HOSTFILE = 4 << 20

# Open MPI also takes the comments of C and C++.
_COMMENT = re.compile(r"(?:#|(?<!\S)//)[^\n]*|(?<!\S)/\*.*?\*/|(?<!\S)(?P<unclosed>/\*)", re.DOTALL)
_WORD = re.compile(r"(?:\[[^][]*\]|\S)+")
_BETWEEN_ENTRIES = re.compile(r"\[[^][]*\]|(\+|;)")
_ENTRY = re.compile(r"(?:\[[^][]*\]|[^,])+")
_SETTING_WITH_NODE = re.compile(r"^(?:rank \d+|NodeName)=(?!DEFAULT\b)", re.IGNORECASE)
_SETTING = re.compile(r"\w[\w-]*=")
_NUMBERS = re.compile(r"\d[\d:/-]*")  # a count, or a piece of a list of CPUs
_COUNTED_NODE = re.compile(
    r"""(?:\d+\*|[\w.-]+\.q@)?                  # LSF's 4*gpu001, Grid Engine's all.q@gpu001
        (?P<node>(?:\[[^][]*\]|[^][:*/])+)
        (?: :\d+(?::[A-Za-z][\w=.-]*(?::\d+)?)? # MPICH's gpu001:4, MVAPICH's gpu001:4:mlx5_0
          | (?:/[\d-]+)?(?:\*\d+)?              # Slurm's gpu001*4, PBS's gpu001/0*4
        )""",
    re.VERBOSE,
)
_BRACKETED_ADDRESS = re.compile(r"\[([^][]*)\](?::\d+)?")


def read_hostfile(path: Path) -> list[tuple[str, str]]:
    """Each node set in the file, as (file and line, node set)."""
    # Not splitlines, which would end a comment at a form feed or at Latin-1's \x85.
    text = re.sub(r"\r\n?", "\n", read_text(path, LARGEST_HOSTFILE))

    def blank(comment: re.Match[str]) -> str:
        if comment["unclosed"]:
            line = text.count("\n", 0, comment.start()) + 1
            raise InputError(f"{path}, line {line}: the comment that starts with /* never ends")
        return re.sub(r"[^\n]+", " ", comment[0])

    entries = [
        (f"{path}, line {number}", nodes)
        for number, line in enumerate(_COMMENT.sub(blank, text).split("\n"), 1)
        for nodes in _node_sets(line)
    ]
    if not entries:
        raise InputError(f"{path} names no node")
    return entries


def is_ipv6(name: str) -> bool:
    try:
        return ":" in name and ipaddress.IPv6Address(name.rpartition("@")[2]) is not None
    except ValueError:
        return False


def _node_sets(line: str) -> Iterator[str]:
    line = re.sub(" ?= ?", "=", " ".join(line.replace("\ufeff", "").split()))
    words = _WORD.findall(_SETTING_WITH_NODE.sub("", line))
    # TORQUE, too, follows a node with plain words: its properties.
    if _is_grid_engine(words) or any(word.startswith("np=") for word in words):
        words = words[:1]
    lists = [_entries(word) for word in words if not _SETTING.match(word)]
    named = [[entry for entry in entries if not _is_count(entry)] for entries in lists]
    # On a line with only numbers, they are not counts: Slurm allows them as node names.
    for entries in filter(None, named if any(named) else lists):
        yield ",".join(map(_without_count, entries))


def _is_grid_engine(words: list[str]) -> bool:
    """Its columns are the node, the slots, the queue, and the cores that they are bound to."""
    if len(words) not in (3, 4) or not words[1].isdigit():
        return False
    queue, _, host = words[2].partition("@")
    on_this_node = host.partition(".")[0] == words[0].partition(".")[0]
    return on_this_node or queue.endswith(".q") or words[-1] in ("UNDEFINED", "<NULL>")


def _entries(word: str) -> list[str]:
    listed = _BETWEEN_ENTRIES.sub(lambda found: "," if found[1] else found[0], word)
    return list(filter(None, (entry.strip("\"'") for entry in _ENTRY.findall(listed))))


def _is_count(entry: str) -> bool:
    return bool(_NUMBERS.fullmatch(entry)) and not is_ipv6(entry)


def _without_count(entry: str) -> str:
    """An entry in no known format is unchanged, so that the error can quote it."""
    if is_ipv6(entry) or entry.startswith("@"):
        return entry
    if (bracketed := _BRACKETED_ADDRESS.fullmatch(entry)) and is_ipv6(bracketed[1]):
        return bracketed[1]
    counted = _COUNTED_NODE.fullmatch(entry)
    return counted["node"] if counted else entry
