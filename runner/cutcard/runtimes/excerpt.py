"""Cut a class out of a plugin's source, with only the top-level code that it needs.

This is how a game's base class and its built-in players reach a sandbox. The rest of the
plugin, such as other players' strategies, stays out of reach.
"""

from __future__ import annotations

import ast
import inspect
import symtable
import sys
from collections.abc import Iterable

from cutcard.core.errors import ConfigError

from .local_plugins import module_name, source_of


def excerpt(cls: type, imported: type | None = None) -> str:
    """Source that defines `cls`. The class `imported` is imported, not defined again."""
    if cls is imported:
        name = cls.__name__
        return f"from {module_name(cls)} import {name} as Base\nclass {name}(Base): pass\n"
    source = source_of(cls) or inspect.getsource(sys.modules[cls.__module__])
    statements = statements_of(source)
    if imported and imported.__module__ == cls.__module__:
        line = f"from {module_name(imported)} import {imported.__name__}"
        statements = [
            ast.parse(line).body[0] if getattr(node, "name", "") == imported.__name__ else node
            for node in statements
        ]
    if not any(getattr(node, "name", "") == cls.__qualname__ for node in statements):
        raise ConfigError(f"{cls.__qualname__} must be a class at the top level of its plugin")
    return "\n".join(texts_needed(source, statements, {cls.__name__})) + "\n"


def statements_of(source: str) -> list[ast.stmt]:
    return [single for node in ast.parse(source).body for single in _split_imports(node)]


def texts_needed(source: str, statements: list[ast.stmt], names: Iterable[str]) -> list[str]:
    """The statements that define `names`, and all that those use."""
    needed = {*names, "annotations"}  # the latter from __future__
    kept: list[ast.stmt] = []
    while more := [node for node in statements if node not in kept and _sets(node) & needed]:
        kept += more
        needed.update(*map(_uses, more))
    lines = source.split("\n")
    return [_text(node, lines) for node in statements if node in kept]


def _split_imports(node: ast.stmt) -> list[ast.stmt]:
    if isinstance(node, ast.Import):
        return [ast.Import([name]) for name in node.names]
    if isinstance(node, ast.ImportFrom):
        return [ast.ImportFrom(node.module, [name], node.level) for name in node.names]
    return [node]


def _sets(node: ast.AST) -> set[str]:
    """The top-level names that a statement binds, or whose values it may change."""
    match node:
        case ast.ClassDef(name=name) | ast.FunctionDef(name=name):
            return {name}
        case ast.ImportFrom(module="cutcard.sdk", names=[ast.alias(name="*")]):
            return {"annotations"}  # always kept
        case ast.alias(name, asname):
            return {asname or name.partition(".")[0]}
        case ast.Name(name, ast.Store()):
            return {name}
        case (
            ast.Subscript(value=ast.Name(name), ctx=ast.Store())
            | ast.Attribute(value=ast.Name(name), ctx=ast.Store())
            | ast.Expr(ast.Call(ast.Attribute(ast.Name(name))))
        ):
            return {name}
        case ast.comprehension() | ast.If(test=ast.Compare(left=ast.Name("__name__"))):
            return set()
    return set().union(*map(_sets, ast.iter_child_nodes(node)))


def _uses(node: ast.stmt) -> set[str]:
    names = set()
    scopes = [symtable.symtable(ast.unparse(node), "plugin", "exec")]
    while scopes:
        scope = scopes.pop()
        scopes += scope.get_children()
        names |= {s.get_name() for s in scope.get_symbols() if s.is_global() and s.is_referenced()}
    return names


def _text(node: ast.stmt, lines: list[str]) -> str:
    # The author's own text: what `unparse` writes varies with Python, and would change the hash.
    if isinstance(node, ast.Import | ast.ImportFrom):
        return ast.unparse(node)
    first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])])
    return "\n".join(lines[first - 1 : node.end_lineno])
