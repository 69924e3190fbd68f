"""Run a notebook's cells as Jupyter would. It arrives as one file, with its cells numbered."""

import builtins
import linecache
import os
import sys
from importlib.machinery import PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from ._imports import standard_modules

NOTEBOOK_SUFFIX = ".ipynb.py"
CELL_MARK = "# cutcard: cell "

# Their modules, `ast` and `inspect`, would slow the start of every player.
ALLOW_AWAIT, _IS_COROUTINE = 0x2000, 0x80


def expect_notebooks(files: list[str]) -> None:
    """Any of these may be a notebook under the name of a module, as a handout's entry is."""
    vars(builtins).setdefault("display", _display)
    for file in files:
        path = os.path.abspath(os.path.splitext(file)[0] + ".py")
        if not path.endswith(NOTEBOOK_SUFFIX) and is_notebook(path):
            sys.meta_path.insert(0, NotebookLoader(os.path.basename(path)[:-3], path))


def is_notebook(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(len(CELL_MARK)) == CELL_MARK.encode()


def cell_name(path: str, number: str) -> str:
    return f"{path[:-3] if path.endswith(NOTEBOOK_SUFFIX) else path}, cell {number}"


def run_file(path: str, names: dict[str, Any]) -> None:
    """Each cell has a name of its own, so that a traceback gives the cell and the line in it.

    `%run` calls this too, with a script or another notebook that lies beside this one.
    """
    path = os.path.join(os.path.dirname(names["__file__"]), path)
    with open(path, encoding="utf-8") as file:
        script, *cells = file.read().split(CELL_MARK)
    exec(compile(script, path, "exec", dont_inherit=True), names)
    for cell in cells:
        number, _, source = cell.partition("\n")
        run_cell(source, cell_name(path, number), names)


def run_cell(source: str, name: str, names: dict[str, Any]) -> None:
    linecache.cache[name] = (len(source), None, source.splitlines(True), name)
    future = getattr(names.get("annotations"), "compiler_flag", 0)  # if an earlier cell asked
    code = compile(source, name, "exec", ALLOW_AWAIT | future, dont_inherit=True)
    result = eval(code, names)
    if code.co_flags & _IS_COROUTINE:
        with standard_modules():
            import asyncio

        asyncio.run(result)


def _display(*things: object, **_: object) -> None:
    for thing in things:
        print(repr(thing))


class NotebookLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        run_file(self.path, vars(module))

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        spec = PathFinder.find_spec(name, path) if name.rpartition(".")[2] == self.name else None
        if spec is None or spec.origin != self.path:
            return None
        spec.loader = NotebookLoader(name, self.path)
        return spec
