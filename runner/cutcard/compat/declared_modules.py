"""A game may list a module in `shared_modules` that it does not import itself."""

from __future__ import annotations

import ast
from collections.abc import Iterable


def declared_shared(nodes: Iterable[ast.AST]) -> set[str]:
    found = set()
    for node in nodes:
        match node:
            case (
                ast.Assign(targets=[ast.Name("shared_modules")], value=value)
                | ast.AnnAssign(target=ast.Name("shared_modules"), value=ast.expr() as value)
            ):
                found |= {str(x.value) for x in ast.walk(value) if isinstance(x, ast.Constant)}
    return set(filter(str.isidentifier, found))
