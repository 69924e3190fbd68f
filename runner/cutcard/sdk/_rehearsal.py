"""Load a notebook as a match would, to learn what it must do without."""

import ast
import json
import os
import re
import symtable
from collections.abc import Iterator
from types import ModuleType

from . import _host
from ._notebook import ALLOW_AWAIT, CELL_MARK, NotebookLoader, run_cell, run_file
from ._player import Message

_CODE = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_MAKES_STATE = (ast.Call, ast.comprehension, ast.List, ast.Dict, ast.Set)
_SETS_UP = re.compile(r"\b(sys|os|warnings)\.(?!_?exit)|(seed|run_file|\.set\w+)\(")
# A player may also keep what it learns in a global number, a class, a file or a default argument.
_KEEPS = re.compile(
    r"\bglobal |\b(cls|__class__|[A-Z]\w*)\.\w+ *[-+*/]?=[^=]|\b(open|load\w*|read_csv|run_file)\("
    r"|= *(\{\}|\[\])[,)]"
)


class Statement:
    """Those that share a line count as one, and so does a cell that is not Python."""

    def __init__(self, cell: str, source: str, nodes: list[ast.stmt]) -> None:
        self.cell, self.source, self.nodes = cell, source, nodes
        self.code = re.sub(r"(?m)^\s*#.*", "", source)
        self.words = set(re.findall(r"\w+", self.code))
        self.defines = all(isinstance(x, (*_CODE, ast.Import, ast.ImportFrom)) for x in nodes)
        top = symtable.symtable(source.replace("await ", "") if nodes else "", "", "exec")
        self.binds = {x.get_name() for x in top.get_symbols() if x.is_assigned() or x.is_imported()}
        self.binds |= set(re.findall(r"\b(\w+) *=", "" if nodes else self.code))
        scopes = top.get_children() if _has(nodes, *_CODE, ast.Lambda) else []
        for scope in scopes:  # which grows as we go
            scopes += scope.get_children()
        self.needs = {x.get_name() for each in scopes for x in each.get_symbols() if x.is_global()}


def main(arguments: list[str]) -> None:
    """The host's arguments follow how to run it, and the names of the student's own modules."""
    how, modules, report = arguments[0], set(arguments[1].split()), os.dup(1)

    def rehearse(loader: NotebookLoader, module: ModuleType) -> None:
        said: Message = {"is_sure": True}
        if how == "whole":
            run_file(loader.path, vars(module))
        else:
            text = loader.get_source(loader.name) or ""
            said = _run_apart(text, module, how == "definitions", modules)
        _host.write_all(report, json.dumps(said).encode())
        os._exit(0)

    NotebookLoader.exec_module = rehearse  # type: ignore[method-assign, assignment]
    _host.main(arguments[2:])


def _run_apart(text: str, module: ModuleType, briefly: bool, modules: set[str]) -> Message:
    """Run each statement by itself. Gives the notebook without those that were left out."""
    statements = list(_statements(text))
    own = modules.union(["run_file"], *(x.binds for x in statements if _has(x.nodes, *_CODE)))
    needed = set().union(*(each.needs for each in statements))
    left_out = {x: "an experiment" for x in statements if briefly and _works(x, own, needed)}
    for number, each in enumerate(statements):
        try:
            run_cell("" if each in left_out else each.source, f"line {number}", vars(module))
        except BaseException as error:
            left_out[each] = f"what raises {type(error).__name__}"
    kept = [each for each in statements if each not in left_out]
    if not any(_has(each.nodes, *_CODE) for each in kept):
        return {"is_sure": True}  # nothing could play, so the student must see the error itself
    cells = {each.cell: f"{CELL_MARK}{each.cell}\n" for each in statements}
    for each in statements:
        cells[each.cell] += "\n" * each.source.count("\n") if each in left_out else each.source
    return {
        "text": "".join(cells.values()),
        "left_out": [*{f"{left_out[x]} in cell {x.cell}": 0 for x in statements if x in left_out}],
        "is_sure": _is_sure(kept, list(left_out), own, needed, modules),
    }


def _statements(text: str) -> Iterator[Statement]:
    for cell in text.split(CELL_MARK)[1:]:
        number, *lines = re.findall(r".*\n", cell)
        groups: dict[int, list[ast.stmt]] = {}  # by the line on which each ends
        try:
            compile("".join(lines), "", "exec", ALLOW_AWAIT)
            for node in ast.parse("".join(lines)).body:
                groups[node.end_lineno or 0] = [*groups.pop(node.lineno, []), node]
        except (SyntaxError, ValueError):
            groups = {len(lines): []}
        for start, end in zip([0, *groups], groups, strict=False):
            yield Statement(number.strip(), "".join(lines[start:end]), groups[end])


def _works(it: Statement, own: set[str], needed: set[str]) -> bool:
    """Whether it loops or calls, other than to set a library up or to have one make a value."""
    is_of_use = it.binds & needed or _SETS_UP.search(it.code)
    calls = _has(it.nodes, ast.Call) and (not is_of_use or bool(it.words & own - {"run_file"}))
    return not it.defines and (calls or _has(it.nodes, ast.For, ast.While))


def _is_sure(
    kept: list[Statement], gone: list[Statement], own: set[str], needed: set[str], modules: set[str]
) -> bool:
    """Whether what is gone cannot have defined or trained anything that plays."""
    if any(x.binds & needed or re.search(r"(?m)^(def|class) |import \*", x.code) for x in gone):
        return False
    holders = [x for x in kept if x.words & modules or _holds_state(x, needed, [*kept, *gone])]
    if not holders and not any(_KEEPS.search(each.code) for each in (*kept, *gone)):
        return True
    if any(re.search(r"import \*|run_file", x.code) and x.words & own for x in kept):
        return False  # any name may lead to what another file holds
    leads = own.union(*(x.binds for x in kept if x in holders or x.words & own))
    return not any(each.words & leads or _KEEPS.search(each.code) for each in gone)


def _holds_state(it: Statement, needed: set[str], notebook: list[Statement]) -> bool:
    """Numbers and text hold none, and nor does a typed-out table that is only looked up."""
    members = [x for node in it.nodes if isinstance(node, ast.ClassDef) for x in node.body]
    if it.defines or not it.binds & needed:
        return _has([x for x in members if not isinstance(x, _CODE)], *_MAKES_STATE)
    name = f"({'|'.join(it.binds)})"
    other_use = rf"(?m)(^|[:;]| =|del)\s*{name}\[|(?<!len\()(?<!choice\()\b{name}\b(?!\[|\.get\()"
    is_made = _has(it.nodes, ast.Call, ast.comprehension)
    is_used = any(re.search(other_use, each.code) for each in notebook if each is not it)
    return _has(it.nodes, *_MAKES_STATE) and (is_made or is_used)


def _has(nodes: list[ast.stmt], *kinds: type) -> bool:
    return any(isinstance(inner, kinds) for node in nodes for inner in ast.walk(node))
