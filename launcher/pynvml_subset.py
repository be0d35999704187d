"""Cuts NVIDIA's pynvml down to what tfdoctor calls, when the package is built.

The probe sends it to the target's Python, where compiling the whole module takes 70 ms.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile

_NOTICE = "# Cut from pynvml.py of NVIDIA's nvidia-ml-py when tfdoctor was built. Do not edit it.\n"


def for_callers(pynvml: str, callers: Iterable[str]) -> str:
    """With NVIDIA's licence, which is the comment at the top of its module."""
    # A caller names a query in full or by its end. pynvml finds its errors by reflection.
    words = re.findall(r"\w+", "\n".join(callers))
    wanted = [*words, *(f"nvmlDeviceGet{word}" for word in words)]
    wanted += re.findall(r"NVML_ERROR_\w+", pynvml)
    licence = takewhile(lambda line: line.startswith("#"), pynvml.splitlines(keepends=True))
    return _NOTICE + "".join(licence) + subset(pynvml, wanted)


def subset(source: str, wanted: Iterable[str]) -> str:
    """Keeps the `wanted` names, all that they use, and the statements that define no name."""
    statements = ast.parse(source).body
    definitions: dict[str | None, list[int]] = defaultdict(list)
    for index, statement in enumerate(statements):
        definitions[_name_defined_by(statement)].append(index)
    kept, names = [], [None, *wanted]
    while names:
        for index in definitions.pop(names.pop(), ()):
            kept.append(index)
            names += [node.id for node in ast.walk(statements[index]) if isinstance(node, ast.Name)]
    # Its own lines: `ast.unparse` can write syntax that Python 3.6 does not read.
    lines = source.splitlines(keepends=True)
    return "".join(_text_of(statements[index], lines) for index in sorted(kept))


def _name_defined_by(statement: ast.stmt) -> str | None:
    match statement:
        case ast.FunctionDef(name) | ast.ClassDef(name) | ast.Assign([ast.Name(name)]):
            return name
        case ast.Import([alias]) | ast.ImportFrom(_, [alias]) if alias.name != "*":
            return alias.asname or alias.name.partition(".")[0]
    return None


def _text_of(statement: ast.stmt, lines: list[str]) -> str:
    first = min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))
    return "".join(lines[first - 1 : statement.end_lineno]).rstrip("\n") + "\n"
