"""Collects what one source file imports and uses."""

import ast
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from tfdoctor.project.folder import Folder, Unreadable
from tfdoctor.project.rules import Habit, load_rules
from tfdoctor.project.syntax import parse_notebook, parse_python

_TESTS_A_VERSION = re.compile(
    r"version|hasattr|find_spec|TYPE_CHECKING|(tf|keras)_?v?[123](?!\d)|^has_|^tf_?ver",
    re.IGNORECASE,
)
_CAUGHT = {"ImportError", "ModuleNotFoundError", "AttributeError", "Exception", "BaseException"}
_LEAVES = (ast.Constant, ast.Name, ast.expr_context, ast.operator, ast.cmpop)
_NEW_SYNTAX = {ast.NamedExpr: "3.8", ast.Match: "3.10"}
# What these names stand for when `from helpers import *` brings them.
_USUAL_ALIASES = {"tf": "tensorflow", "np": "numpy", "keras": "keras"}


@dataclass
class Source:
    file: str
    imports: dict[str, int] = field(default_factory=dict)  # top modules, and their first lines
    # Each name in use, and its first line. An alias that is bound twice gives two alternatives.
    names: dict[tuple[str, ...], int] = field(default_factory=dict)
    habits: dict[Habit, int] = field(default_factory=dict)
    patched: set[str] = field(default_factory=set)  # names that the code itself assigns to
    pythons: set[str] = field(default_factory=set)  # the least versions that its syntax needs
    loads_models: bool = False
    asks_for_keras_2: bool = False
    unreadable: tuple[int, str] | None = None


def read_source(folder: Folder, file: str) -> Source:
    try:
        text = folder.read(file)
        tree = parse_notebook(text) if file.endswith(".ipynb") else parse_python(text)
    except Unreadable as reason:
        return Source(file, unreadable=(reason.line, str(reason)))
    source = _Reader(Source(file)).read(tree)
    source.loads_models = "load_model" in text or "load_weights" in text
    source.asks_for_keras_2 = "TF_USE_LEGACY_KERAS" in text
    return source


@cache
def _watched_modules() -> frozenset[str]:
    removed = (name for removal in load_rules().removals for name in removal.names.split())
    return frozenset({"tensorflow", "keras", *(name.partition(".")[0] for name in removed)})


@cache
def _habits_of(called: str) -> list[Habit]:
    return [habit for habit in load_rules().habits if re.fullmatch(habit.call, called)]


class _Reader:
    """Code that is guarded, by `try` or by a test of a version, binds aliases and needs nothing."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._aliases: dict[str, set[str]] = {}
        self._assignments: list[tuple[str, str]] = []
        self._chains: dict[str, int] = {}
        self._stores: list[str] = []
        self._calls: list[tuple[str, ast.Call]] = []
        self._has_star = False

    def read(self, tree: ast.Module) -> Source:
        self._walk(tree)
        source = self._source
        if self._has_star:
            self._aliases = {k: {v} for k, v in _USUAL_ALIASES.items()} | self._aliases
        for name, chain in reversed(self._assignments):  # such as `layers = tf.keras.layers`
            if meanings := self._meanings(chain)[:2]:
                self._aliases.setdefault(name, set()).update(meanings)
        for chain, line in self._chains.items():
            self._use(self._meanings(chain), line)
        source.patched = {name for chain in self._stores for name in self._meanings(chain)}
        for chain, call in self._calls:
            for habit in _habits_of(next(iter(self._meanings(chain)), chain)):
                if _shows(habit, call):
                    source.habits[habit] = call.lineno
        return source

    def _walk(self, tree: ast.Module) -> None:
        """From the end to the start, so that the first line of each name is the one that stays."""
        waiting: list[Any] = [tree]
        guarded: list[ast.AST] = []
        while waiting:
            node = waiting.pop()
            kind = type(node)
            if kind is ast.Attribute:
                if (chain := _dotted(node)) is None:
                    waiting.append(node.value)
                elif isinstance(node.ctx, ast.Store):
                    self._stores.append(chain)
                else:
                    self._chains[chain] = node.lineno
                continue
            if kind is list:
                ending = _guarded_from(node)
                waiting += node[:ending]
                guarded += node[ending:]
                continue
            if kind is ast.Call and (chain := _dotted(node.func)):
                self._calls.append((chain, node))
            elif kind is ast.Import or kind is ast.ImportFrom:
                self._import(node, is_needed=True)
                continue
            elif kind is ast.Assign:
                self._assign(node)
            elif _is_guard(node):
                guarded.append(node)
                continue
            elif kind in _NEW_SYNTAX:
                self._source.pythons.add(_NEW_SYNTAX[kind])
            for name in getattr(node, "_fields", ()):
                child = getattr(node, name, None)
                if child and not isinstance(child, _LEAVES):
                    waiting.append(child)
        for node in (inner for each in guarded for inner in ast.walk(each)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                self._import(node, is_needed=False)
            elif isinstance(node, ast.Assign):
                self._assign(node)
                self._stores += filter(None, map(_dotted, node.targets))

    def _assign(self, node: ast.Assign) -> None:
        target, chain = node.targets[0], _dotted(node.value)
        if chain and isinstance(target, ast.Name):
            self._assignments.append((target.id, chain))

    def _import(self, node: ast.Import | ast.ImportFrom, is_needed: bool) -> None:
        for alias in node.names:
            self._has_star |= alias.name == "*"
            if isinstance(node, ast.Import):
                whole, top = alias.name, alias.name.partition(".")[0]
                bound, meaning = (alias.asname, whole) if alias.asname else (top, top)
            else:
                whole = f"{'.' * node.level}{node.module}.{alias.name}".removesuffix(".*")
                bound, meaning, top = alias.asname or alias.name, whole, whole.partition(".")[0]
            self._aliases.setdefault(bound, set()).add(meaning)
            if is_needed and top:
                self._source.imports[top] = node.lineno
                self._use([whole], node.lineno)

    def _meanings(self, chain: str) -> list[str]:
        first, dot, rest = chain.partition(".")
        return sorted(meaning + dot + rest for meaning in self._aliases.get(first, ()))

    def _use(self, meanings: Iterable[str], line: int) -> None:
        names = tuple(meanings)
        if names and all(name.partition(".")[0] in _watched_modules() for name in names):
            self._source.names[names] = min(line, self._source.names.get(names, line))


def _dotted(node: ast.AST) -> str | None:
    parts = []
    while isinstance(node, ast.Attribute):
        parts.append(node.attr)
        node = node.value
    return ".".join([node.id, *reversed(parts)]) if isinstance(node, ast.Name) else None


def _is_guard(node: object) -> bool:
    if isinstance(node, ast.If | ast.IfExp):
        words = (getattr(n, "attr", None) or getattr(n, "id", "") for n in ast.walk(node.test))
        return any(word and _TESTS_A_VERSION.search(word) for word in words)
    if isinstance(node, ast.Try):
        return any(each.type is None or _names_a_failure(each.type) for each in node.handlers)
    return isinstance(node, ast.With) and _names_a_failure(node.items[0].context_expr)


def _names_a_failure(node: ast.expr) -> bool:
    return any(isinstance(each, ast.Name) and each.id in _CAUGHT for each in ast.walk(node))


def _guarded_from(body: list[Any]) -> int:
    """What follows `if VERSION...: return` is that test's other branch."""
    for number, node in enumerate(body):
        if type(node) is ast.If and isinstance(node.body[-1], ast.Return) and _is_guard(node):
            return number
    return len(body)


def _shows(habit: Habit, call: ast.Call) -> bool:
    if habit.keyword:
        return any(each.arg == habit.keyword for each in call.keywords)
    if habit.path:
        first = call.args[0] if call.args else None
        text = first.value if isinstance(first, ast.Constant) else None
        return isinstance(text, str) and re.fullmatch(habit.path, text[-200:]) is not None
    return True
