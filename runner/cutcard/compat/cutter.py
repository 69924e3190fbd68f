"""Cut a class out of a plugin's source, with only the top-level code that it needs.

This is how the base class and the built-in players of a game without a handout reach a sandbox.
The rest of the plugin, such as other players' strategies, stays out of reach. Match ids hash
the cut, so a cut that is right must never change.
"""

from __future__ import annotations

import ast
import builtins
import inspect
import symtable
import sys
from collections.abc import Collection
from functools import lru_cache
from typing import Any

from cutcard import core, sdk
from cutcard.core import Game
from cutcard.core.errors import ConfigError
from cutcard.programs.local_plugins import module_name, source_of
from cutcard.sdk import Player

from .side_effects import state_of, values_of

USE_A_HANDOUT = "Give the game a `handout`, which is copied whole, and make its staff players files"


def excerpt(*classes: type, imported: Collection[type] = ()) -> str:
    """Source that defines some classes of one module. Those `imported` are not defined again."""
    first, names = classes[0], {each.__name__ for each in classes}
    if first in imported:
        name = first.__name__
        return f"from {module_name(first)} import {name} as Base\nclass {name}(Base): pass\n"
    source = source_of(first) or inspect.getsource(sys.modules[first.__module__])
    statements = statements_of(source)
    effects = _effects(source, statements, names, first.__module__)
    imports = {
        each.__name__: ast.parse(f"from {module_name(each)} import {each.__name__}").body[0]
        for each in imported
        if each.__module__ == first.__module__
    }
    statements = [imports.get(getattr(node, "name", ""), node) for node in statements]
    for cls in classes:
        if not any(getattr(node, "name", "") == cls.__qualname__ for node in statements):
            raise ConfigError(f"{cls.__qualname__} must be a class at the top level of its plugin")
    return "\n".join(_texts(source, _needed(statements, names, effects))) + "\n"


def statements_of(source: str) -> list[ast.stmt]:
    return [single for node in ast.parse(source).body for single in _split_imports(node)]


def texts_needed(source: str, names: Collection[str], module: str) -> list[str]:
    """The statements that define `names`, and all that those use."""
    statements = statements_of(source)
    return _texts(source, _needed(statements, names, _effects(source, statements, names, module)))


def _needed(
    statements: list[ast.stmt], names: Collection[str], also: Collection[ast.stmt] = ()
) -> list[ast.stmt]:
    kept = list(also)
    needed = {*names, "annotations"}.union(*map(_uses, kept))  # the latter from __future__
    while more := [node for node in statements if node not in kept and _sets(node) & needed]:
        kept += more
        needed.update(*map(_uses, more))
    unbound = needed.difference(*map(_sets, kept), vars(builtins), sdk.__all__, ["annotations"])
    kept += [node for node in statements if _may_give(node, unbound)]
    return [node for node in statements if node in kept]


def _may_give(node: ast.stmt, names: set[str]) -> bool:
    """Whether it is an `import *` that they could come from."""
    if not isinstance(node, ast.ImportFrom) or node.names[0].name != "*":
        return False
    in_core = names.intersection(core.__all__)
    others = {name for name in names - in_core if not name.startswith("__")}
    return bool(in_core if node.module == core.__name__ else others)


def _effects(
    source: str, statements: list[ast.stmt], names: Collection[str], module: str
) -> list[ast.stmt]:
    """The other statements that change what the cut holds, such as a call to `fill_book()`.

    Reading cannot tell which they are, so each that might is tried.
    """
    plain = _needed(statements, names)
    own = [node for node in plain if not isinstance(node, ast.Import | ast.ImportFrom)]
    held = {name for node in own for name in _sets(node)}

    def touches(node: ast.stmt) -> bool:
        assigned = [
            x for each in ast.walk(node) if isinstance(each, ast.Global) for x in each.names
        ]
        return node in own or not held.isdisjoint(assigned)

    suspects = [
        node
        for node in statements
        if node not in plain and _acts(node)
        if any(map(touches, _needed(statements, (), [node])))
    ]
    if not suspects:
        return []

    def run(also: list[ast.stmt]) -> dict[str, Any]:
        return values_of("\n".join(_texts(source, _needed(statements, names, also))), module)

    def state(also: list[ast.stmt]) -> dict[str, object]:
        values = run(also)
        return {name: state_of(values.get(name), module) for name in held}

    def unsure(why: str) -> ConfigError:
        what = ", ".join(sorted(names))
        return ConfigError(f"cutcard cannot copy {what} out of its plugin: {why}. {USE_A_HANDOUT}")

    if not run(suspects):
        raise unsure(f"it cannot tell what line {suspects[0].lineno} and those like it do")
    whole, again = state(suspects), state(suspects)
    steady = [name for name in whole if whole[name] == again[name]]  # and not drawn at random
    for suspect in list(suspects):
        fewer = [each for each in suspects if each is not suspect]
        without = state(fewer)
        if all(without[name] == whole[name] for name in steady):
            suspects = fewer
    if suspects:
        before, after = run([]), run(suspects)
        brought = [after[name] for name in after.keys() - before.keys()]
        classes = [x for x in brought if isinstance(x, type) and x.__module__ == module]
        if any(issubclass(each, Player | Game) for each in classes):
            raise unsure(f"line {suspects[0].lineno} changes it, and needs other players or games")
    return suspects


def _acts(node: ast.stmt) -> bool:
    """Whether it does more than give a name to something."""
    match node:
        case ast.ClassDef() | ast.FunctionDef():
            return any("hookimpl" not in ast.unparse(each) for each in node.decorator_list)
        case ast.If(test=ast.Compare(left=ast.Name("__name__"))):
            return False
    kinds = ast.Call | ast.Delete | ast.AugAssign
    return any(isinstance(each, kinds) or _is_changed(each) for each in ast.walk(node))


def _is_changed(node: ast.AST) -> bool:
    return isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store)


def _texts(source: str, statements: list[ast.stmt]) -> list[str]:
    lines = source.split("\n")
    return [_text(node, lines) for node in statements]


def _split_imports(node: ast.stmt) -> list[ast.stmt]:
    if isinstance(node, ast.Import):
        return [ast.Import([name]) for name in node.names]
    if isinstance(node, ast.ImportFrom):
        return [ast.ImportFrom(node.module, [name], node.level) for name in node.names]
    return [node]


@lru_cache(4096)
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


@lru_cache(1024)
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
