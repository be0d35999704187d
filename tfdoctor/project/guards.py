"""Tells which code runs only if the installed release suits it."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from tfdoctor.project.syntax import dotted

_LIBRARY = re.compile(r"(?i)(?<![a-z])(tf|tensorflow|keras)(?![a-z])")
_A_RELEASE = re.compile(
    r"(?i)__version__|(?<![a-z])(tf|tensorflow|keras)([._]?(version|ver\b|major|minor)|_?v?[123](?!\d))"
    r"|(?<![a-z])(version|has|old|new)_(tf|tensorflow|keras)(?![a-z])"
)
_ASKS_ABOUT_A_PACKAGE = re.compile(r"(.*\.)?(hasattr|find_spec|version|get_distribution)")
_PROBE = re.compile(r"(.*\.)?(hasattr|find_spec|TYPE_CHECKING|_?HAS_\w+)|sys\.version.*")
_KEEPS_A_VERSION = re.compile(
    r"(?i)int|float|str|bool|tuple|list|map|join|r?split|r?partition|startswith|match|parse"
    r"|.*version.*"
)
# Each starts with a plain word, which `re` finds many times faster than one of several.
_MAY_DERIVE = [
    re.compile(word + rest)
    for words, rest in (
        ("__version__", ""),
        ("tf TF flow FLOW keras KERAS", r"[._]?(ver|VER|[123])"),
        ("hasattr find_spec version get_distribution", r"""\(\s*["']?(tf|tensorflow|keras)"""),
    )
    for word in words.split()
]
_EXITS = re.compile(r"(sys\.|os\._?)?(exit|quit|abort)|.*parser\.(error|exit)")
_CAUGHT = {"ImportError", "ModuleNotFoundError", "AttributeError", "Exception", "BaseException"}


class Guards:
    """A test of the release guards its branches, and what follows if it returns. A probe for
    anything else that may be missing guards only its branches."""

    def __init__(self, tree: ast.Module, text: str) -> None:
        self._derived: set[str] = set()  # the names whose value tells the release
        self._probes: set[str] = set()  # the flags that tell whether an import worked
        # Few files do, and following values is slow.
        may_derive = any(pattern.search(text) for pattern in _MAY_DERIVE)
        for statement in _statements(tree) if may_derive or "except" in text else ():
            if may_derive or isinstance(statement, ast.Try):
                self._derive(statement)

    def is_guard(self, node: object) -> bool:
        if isinstance(node, ast.If | ast.IfExp):
            return any(self._is_release(n) or self._is_probe(n) for n in ast.walk(node.test))
        if isinstance(node, ast.Try):
            return any(map(_recovers, node.handlers))
        return isinstance(node, ast.With) and _names_a_failure(node.items[0].context_expr)

    def guarded_from(self, body: list[Any]) -> int:
        """What follows `if VERSION...: return` is that test's other branch."""
        for number, node in enumerate(body):
            returns = type(node) is ast.If and isinstance(node.body[-1], ast.Return)
            if returns and any(map(self._is_release, ast.walk(node.test))):
                return number
        return len(body)

    def _derive(self, statement: ast.AST) -> None:
        match statement:
            case ast.Assign([target, *_], value) | ast.AnnAssign(target, _, ast.expr() as value):
                if self._gives_release(value):
                    self._derived.update(
                        filter(None, map(dotted, getattr(target, "elts", [target])))
                    )
            case ast.ImportFrom(module, names):
                self._derived.update(
                    each.asname or each.name
                    for each in names
                    if _A_RELEASE.search(f"{module}.{each.name}")
                )
            case ast.FunctionDef(name, _, [*_, ast.Return(ast.expr() as value)] as body):
                is_about_it = "version" in name.lower() and any(
                    self._is_release(node) for each in body for node in ast.walk(each)
                )
                if is_about_it or self._gives_release(value):
                    self._derived.add(name)
            case ast.If(test, body, orelse) if self._gives_release(test):
                self._derived.update(_flags([*body, *orelse]))
            case ast.Try(body) if any(isinstance(n, ast.Import | ast.ImportFrom) for n in body):
                self._probes.update(_flags(body))

    def _gives_release(self, value: ast.expr) -> bool:
        """A parser or a log that is merely handed the version does not tell it."""
        waiting: list[ast.AST] = [value]
        while waiting:
            node = waiting.pop()
            if self._is_release(node):
                return True
            if isinstance(node, ast.Call):
                called = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
                is_kept = _KEEPS_A_VERSION.fullmatch(str(called))
                waiting += [node.func, *node.args] if is_kept else [node.func]
            elif not isinstance(node, ast.Dict | ast.JoinedStr | ast.Constant | ast.Name):
                waiting += ast.iter_child_nodes(node)
        return False

    def _is_release(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Call) and node.args:
            subject = dotted(node.args[0]) or str(getattr(node.args[0], "value", ""))
            asks = _ASKS_ABOUT_A_PACKAGE.fullmatch(dotted(node.func) or "")
            return bool(asks and _LIBRARY.search(subject))
        name = dotted(node) or getattr(node, "attr", None)
        return bool(name and (name in self._derived or _A_RELEASE.search(name)))

    def _is_probe(self, node: ast.AST) -> bool:
        name = dotted(node)
        return bool(name and (name in self._probes or _PROBE.fullmatch(name)))


def _statements(tree: ast.Module) -> Iterator[ast.AST]:
    """The outer ones first, since a function uses names that are bound below it."""
    waiting: list[ast.AST] = list(tree.body)
    for node in waiting:
        yield node
        for part in ("body", "orelse", "handlers"):
            waiting += getattr(node, part, ())


def _flags(body: list[ast.stmt]) -> Iterator[str]:
    for statement in body:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Constant(bool())):
                yield name


def _recovers(handler: ast.ExceptHandler) -> bool:
    for statement in handler.body:
        match statement:
            case ast.Raise():
                return False
            case ast.Expr(ast.Call(called)) if _EXITS.fullmatch(dotted(called) or ""):
                return False
    return handler.type is None or _names_a_failure(handler.type)


def _names_a_failure(node: ast.expr) -> bool:
    return any(isinstance(each, ast.Name) and each.id in _CAUGHT for each in ast.walk(node))
