"""Hold a student's own code to the course's rules on imports.

An import is the doing of the nearest file on the stack, so a library may import what it likes.
This is a rule and not a guard: a student who sets out to can get round it.

A copy of this file also runs Python programs, as `python imports.py PROGRAM`. So it must not
import the rest of the SDK.
"""

import builtins
import contextlib
import importlib
import json
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import FrameType, SimpleNamespace
from typing import Any

IMPORT_RULES = ".cutcard/imports.json"
_ALWAYS = sys.stdlib_module_names | {"cutcard", "__main__"}
_GO_BETWEENS = ("importlib", "pkgutil", "runpy", "pydoc")  # which import on their caller's behalf


class ForbiddenImport(ModuleNotFoundError):
    """A student who catches it does without the module, as if that were not installed."""


def broken_rule(name: str, allow: Sequence[str] | None, deny: Sequence[str]) -> str | None:
    """Why a student may not import a module, if it is not their own."""
    if denied := [each for each in deny if f"{name}.".startswith(f"{each}.")]:
        return f"{denied[0]} may not be imported, since it is under `imports.deny`"
    top = name.partition(".")[0]
    if allow is None or top in allow or top in _ALWAYS:
        return None
    has = f"has only {', '.join(allow)}" if allow else "is empty"
    return f"{top} may not be imported, since `imports.allow` {has}"


class _Rules:
    def __init__(self, folder: str, rules: Mapping[str, Any]) -> None:
        self._folder = folder + os.sep
        self._allow, self._deny = rules["allow"], rules["deny"]
        self._teachers = {os.path.normpath(os.path.join(folder, x)) for x in rules["teachers"]}
        self._import, self._import_module = builtins.__import__, importlib.import_module

    def checked_import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        caller = sys._getframe(1)
        # Code in C has no frame, and imports with an empty list. That is not its caller's doing.
        is_from_c = fromlist == [] and "__import__" not in caller.f_code.co_names
        if not level and not is_from_c:
            self._check(caller, name, *(f"{name}.{each}" for each in fromlist or ()))
        return self._import(name, globals, locals, fromlist, level)

    def checked_import_module(self, name: str, package: str | None = None) -> Any:
        self._check(sys._getframe(1), f"{package}{name}" if name[:1] == "." else name)
        return self._import_module(name, package)

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        """For whoever finds a module and loads it by hand. Looking for one is no fault."""
        try:
            self._check(sys._getframe(1), name)
        except ForbiddenImport as error:

            def refuse(_: object, refusal: ForbiddenImport = error) -> None:
                raise refusal

            loader: Any = SimpleNamespace(create_module=refuse, exec_module=refuse)
            return ModuleSpec(name, loader)
        return None

    def _check(self, caller: FrameType, *names: str) -> None:
        for name in names:
            if broken_rule(name, self._allow, self._deny) and self._is_students(_file_of(caller)):
                home = _home_of(name.partition(".")[0])
                allow = None if home.startswith(self._folder) else self._allow
                if not self._is_students(home) and (rule := broken_rule(name, allow, self._deny)):
                    raise ForbiddenImport(rule)

    def _is_students(self, file: str) -> bool:
        path = file and os.path.normpath(os.path.join(self._folder, file))
        return path.startswith(self._folder) and path not in self._teachers


def _file_of(frame: FrameType | None) -> str:
    """The nearest file on the stack. Text that is run by `exec` has none of its own."""
    while frame:
        file, module = frame.f_code.co_filename, str(frame.f_globals.get("__name__"))
        if not file.startswith("<") and module.partition(".")[0] not in _GO_BETWEENS:
            return file
        frame = frame.f_back
    return ""


def _home_of(module: str) -> str:
    """The file or folder from which a top-level module comes, or would come."""
    loaded = sys.modules.get(module)
    spec = getattr(loaded, "__spec__", None) if loaded else PathFinder.find_spec(module)
    if spec is None or module in sys.builtin_module_names:
        return ""
    place = spec.origin if spec.has_location else [*(spec.submodule_search_locations or ()), ""][0]
    return os.path.abspath(place) if place else ""


def enforce_rules(folder: str) -> None:
    with open(os.path.join(folder, IMPORT_RULES), encoding="utf-8") as file:
        rules = _Rules(folder, json.load(file))
    builtins.__import__ = importlib.__import__ = rules.checked_import
    importlib.import_module = rules.checked_import_module
    sys.meta_path.insert(0, rules)


@contextlib.contextmanager
def standard_modules() -> Iterator[None]:
    """For code of ours that imports late, when a player's `ast.py` could take a module's place."""
    path, library = sys.path[:], os.path.dirname(os.__file__)
    homes = {x: _home_of(x) for x in [*sys.modules] if x in sys.stdlib_module_names}
    own = {x: sys.modules.pop(x) for x in homes if homes[x] and not homes[x].startswith(library)}
    sys.path[:] = [folder for folder in path if str(folder).startswith((library, sys.base_prefix))]
    try:
        yield
    finally:
        sys.path[:] = path
        sys.modules.update(own)


@standard_modules()
def _show_error(_: object, error: BaseException, __: object) -> None:
    """As Python would have, had it run the program itself."""
    import traceback

    report = traceback.TracebackException.from_exception(error)
    ours = (enforce_rules.__code__.co_filename, "<frozen runpy>")
    report.stack[:] = [frame for frame in report.stack if frame.filename not in ours]
    sys.stderr.writelines(report.format())


if __name__ == "__main__":
    import pkgutil  # noqa: F401 (which runpy would look for among the program's files)
    import runpy

    del sys.argv[0]
    sys.excepthook = _show_error
    enforce_rules(os.getcwd())
    if sys.argv[0] == "-m":
        del sys.argv[0]
        sys.path[0] = os.getcwd()
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    else:
        sys.path[0] = os.path.dirname(os.path.abspath(sys.argv[0]))
        runpy.run_path(sys.argv[0], run_name="__main__")
