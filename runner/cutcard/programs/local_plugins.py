"""Read a local plugin with the modules beside it, and run it from that text alone.

Each gets a package of its own, so that its modules replace neither real ones nor another league's.
"""

from __future__ import annotations

import ast
import builtins
import importlib
import importlib.util
import linecache
import os
import re
import sys
import zlib
from collections.abc import Iterable, Mapping
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from cutcard.compat.declared_modules import declared_shared
from cutcard.match.spec import PluginFile

from .handout_modules import PRIVATE, HandoutModules, import_within
from .intake.text import decode

USUAL_HANDOUT = "handout"  # the one name that is known before the plugin has run


def read_plugin(path: Path) -> PluginFile:
    HandoutModules.hide_all()  # or an earlier league's would pass for installed modules
    name, source = re.sub(r"\W|^(?=\d)", "_", path.stem), _text(path)
    modules: dict[str, str] = {}
    waiting, seen = [source], {name}
    for text in waiting:  # which grows as we go
        for wanted in sorted((imports_of(text) | declared_shared(_nodes(text))) - seen):
            seen.add(wanted)
            found = _beside(path.parent, wanted)
            modules |= found
            waiting += found.values()
    return PluginFile(name, source, str(path), tuple(sorted(modules.items())))


def _text(path: Path) -> str:
    return decode(path.read_bytes())[0].removeprefix("\ufeff").replace("\r\n", "\n")


def _nodes(source: str) -> Iterable[ast.AST]:
    try:
        return ast.walk(ast.parse(source))
    except (SyntaxError, ValueError):  # running it will say where
        return ()


def imports_of(source: str) -> set[str]:
    """The top-level names of the modules that a teacher's source imports."""
    names = []
    for node in _nodes(source):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.append(node.module)
    return {name.partition(".")[0] for name in names}


def _beside(folder: Path, name: str) -> dict[str, str]:
    """A module or a package there. An installed one of that name comes first."""
    paths = [path for path in [folder / f"{name}.py"] if path.is_file()]
    paths = paths or sorted((folder / name).rglob("*.py"))
    if not paths or name in sys.stdlib_module_names:
        return {}
    installed = importlib.util.find_spec(name)
    places = [installed.origin, *(installed.submodule_search_locations or ())] if installed else []
    ours = (folder / paths[0].relative_to(folder).parts[0]).resolve()
    if places and not any(Path(place).resolve().is_relative_to(ours) for place in places if place):
        return {}
    return {path.relative_to(folder).as_posix(): _text(path) for path in paths}


def top_name(path: str) -> str:
    return path.partition("/")[0].removesuffix(".py")


def plugin_file(cls: type) -> PluginFile | None:
    """The local plugin that defines `cls`, itself or in a module beside it, if one does."""
    return getattr(sys.modules.get(cls.__module__), "__cutcard_file__", None)


def module_name(cls: type) -> str:
    """The name under which players import the module that defines `cls`."""
    is_private = plugin_file(cls) or cls.__module__.startswith(PRIVATE)
    return cls.__module__.partition(".")[2] if is_private else cls.__module__


def source_of(cls: type) -> str | None:
    return getattr(sys.modules.get(cls.__module__), "__cutcard_source__", None)


def execute(file: PluginFile) -> ModuleType:
    package = f"cutcard_plugin_{zlib.crc32(repr([file.path, file.content]).encode()):x}"
    for name in [name for name in sys.modules if name.partition(".")[0] == package]:
        del sys.modules[name]  # so that each league starts it afresh
    _FINDER.plugins[package] = file
    _FINDER.handouts.pop(package, None)
    folder = Path(file.path).parent / USUAL_HANDOUT
    if folder.is_dir() and _sets_handout(file):
        _FINDER.handouts[package] = HandoutModules(folder)
    return importlib.import_module(f"{package}.{file.name}")


def _sets_handout(file: PluginFile) -> bool:
    """A plugin that does not may still have a folder of that name, which is nothing to us."""
    return any(
        isinstance(getattr(node, "ctx", None), ast.Store)
        and "handout" in (getattr(node, "id", None), getattr(node, "attr", None))
        for source in (file.source, *dict(file.modules).values())
        for node in _nodes(source)
    )


def import_from(folder: Path, cls: type) -> None:
    """From now on, let the plugin that defines `cls` import from this handout."""
    package = cls.__module__.partition(".")[0]
    if package not in _FINDER.handouts or _FINDER.handouts[package].folder != folder:
        _FINDER.handouts[package] = HandoutModules(folder)
    _FINDER.handouts[package].show()


class _Finder:
    def __init__(self) -> None:
        self.plugins: dict[str, PluginFile] = {}
        self.handouts: dict[str, HandoutModules] = {}

    def _locate(self, name: str) -> tuple[PluginFile, str | None, str]:
        """The plugin, the module's path if it is a file, and its source."""
        package, _, inner = name.partition(".")
        file, stem = self.plugins[package], inner.replace(".", "/")
        sources = dict(file.modules) | {f"{file.name}.py": file.source}
        for path in (f"{stem}.py", f"{stem}/__init__.py"):
            if path in sources:
                return file, path, sources[path]
        if inner and not any(path.startswith(f"{stem}/") for path in sources):
            raise ModuleNotFoundError(f"No module named {inner!r}", name=name)
        return file, None, ""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name.partition(".")[0] not in self.plugins:
            return None
        found = self._locate(name)[1]
        loader: Any = self
        return ModuleSpec(name, loader, is_package=found is None or found.endswith("/__init__.py"))

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        file, path, source = self._locate(module.__name__)
        if path is None:
            return
        package = module.__name__.partition(".")[0]
        is_main = path == f"{file.name}.py"
        shown = file.path if is_main else os.path.join(os.path.dirname(file.path), path)
        own = {top_name(path) for path, _ in file.modules}
        own |= set() if is_main else {file.name}  # in it, its own name may be a real module's
        vars(module).update(
            __file__=shown,
            __cutcard_file__=file,
            __cutcard_source__=source,
            __builtins__=_importing_from(package, own),
        )
        linecache.cache[shown] = (len(source), None, source.splitlines(True), shown)
        exec(compile(source, shown, "exec", dont_inherit=True), vars(module))


def _importing_from(package: str, own: set[str]) -> Mapping[str, Any]:
    def import_(
        name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        if not level and name.partition(".")[0] in own:
            return import_within(package, name, fromlist)
        handout = _FINDER.handouts.get(package)
        otherwise = handout.import_ if handout else builtins.__import__
        return otherwise(name, globals, locals, fromlist, level)

    return vars(builtins) | {"__import__": import_}


_FINDER = _Finder()
sys.meta_path.insert(0, _FINDER)
