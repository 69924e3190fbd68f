"""Import a plugin and its handout into cutcard's own process.

A local plugin runs from the text that was read, in a package of its own, so that its modules
replace neither real ones nor another league's.

A handout's modules have their real names, as they do for players. Two handouts may both have a
`game`, so only one at a time is shown in `sys.modules`. A module whose name is taken, such as a
course's own `queue`, goes under a private package instead.
"""

import ast
import builtins
import contextlib
import importlib.util
import linecache
import re
import sys
import zlib
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.metadata import EntryPoint
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, ClassVar

from cutcard.core.paths import module_names
from cutcard.match.spec import PluginFile

from .intake.text import decode

USUAL_HANDOUT = "handout"  # the one name that is known before the plugin has run
_PRIVATE = ("cutcard_plugin_", "cutcard_handout_")
_FOR_PLUGINS = ("core", "hosting", "rubric", "runtimes", "schedules", "scoring")
_SETS_HANDOUT = re.compile(rb"(?m)^[^#\n]*\bhandout\b[^=#\n]*=")


def execute(file: PluginFile, stored: bool = False) -> ModuleType:
    """Run a local plugin afresh."""
    importer = _Importer(_id_of(file), file, stored)
    # A plugin that has no game may still lie beside a folder of that name.
    if any(map(_SETS_HANDOUT.search, file.sources.values())):
        importer.use(Path(file.path).parent / USUAL_HANDOUT)
    return importlib.import_module(f"{importer.package}.{file.name}")


def load_installed(point: EntryPoint) -> object:
    spec = importlib.util.find_spec(point.module)
    if spec and spec.origin and point.module not in sys.modules:
        _Importer(point.module).use(Path(spec.origin).parent / USUAL_HANDOUT)
    return point.load()


def import_from(handout: Path, cls: type) -> None:
    """From now on, let the plugin that defines `cls` import from this handout."""
    file = plugin_file(cls)
    id_ = _id_of(file) if file else cls.__module__
    (_Importer.by_id.get(id_) or _Importer(id_)).use(handout)


def hide_handout() -> None:
    if shown := _Importer.shown:
        own = [name for name in sys.modules if name.partition(".")[0] in shown.free]
        shown.hidden, _Importer.shown = {name: sys.modules.pop(name) for name in own}, None


def plugin_file(cls: type) -> PluginFile | None:
    """The local plugin that defines `cls`, itself or in a module beside it, if one does."""
    return getattr(sys.modules.get(cls.__module__), "__cutcard_file__", None)


def module_name(cls: type) -> str:
    """The name under which players import the module that defines `cls`."""
    module = cls.__module__
    if module.startswith("cutcard.sdk."):
        return "cutcard.sdk"
    return module.partition(".")[2] if module.startswith(_PRIVATE) else module


def _id_of(file: PluginFile) -> str:
    # Without its bundle, which is known only once it has run.
    return repr([file.path, zlib.crc32(repr([file.source, file.modules]).encode())])


class _Importer(Loader):
    """The finder, the loader and the `__import__` of one plugin and its handout."""

    by_id: ClassVar[dict[str, "_Importer"]] = {}
    shown: ClassVar["_Importer | None"] = None

    def __init__(self, id_: str, file: PluginFile | None = None, stored: bool = False) -> None:
        self._file, self._stored = file, stored
        self._sources = file.sources if file else {}
        self.package, self._for_taken = (f"{x}{zlib.crc32(id_.encode()):x}" for x in _PRIVATE)
        self._handout: Path | None = None
        self._taken: set[str] = set()  # the names of the handout's modules, in two kinds
        self.free: set[str] = set()
        self.hidden: dict[str, ModuleType] = {}  # while another handout is shown
        if earlier := self.by_id.get(id_):
            hide_handout()
            sys.meta_path.remove(earlier)
            for name in [x for x in sys.modules if x.startswith((self.package, self._for_taken))]:
                del sys.modules[name]
        self.by_id[id_] = self
        sys.meta_path.insert(0, self)

    def use(self, handout: Path) -> None:
        if handout != self._handout and handout.is_dir():
            hide_handout()
            names = module_names(x.relative_to(handout).as_posix() for x in handout.rglob("*.py"))
            names.discard("cutcard")  # so that the plugin gets as far as being told why not
            self._taken = {n for n in names if n in sys.modules or importlib.util.find_spec(n)}
            self._handout, self.free, self.hidden = handout, names - self._taken, {}
        self._show()

    def _show(self) -> None:
        if self._handout and _Importer.shown is not self:
            hide_handout()
            _Importer.shown = self
            sys.modules.update(self.hidden)
            if self not in sys.meta_path:  # its game is still in use, though it was loaded again
                sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        top, _, inner = name.partition(".")
        if top == self.package:
            stem = inner.replace(".", "/")
            for file in {f"{stem}.py", f"{stem}/__init__.py"} & self._sources.keys():
                return ModuleSpec(name, self, origin=file, is_package=file != f"{stem}.py")
            is_folder = not inner or any(x.startswith(f"{stem}/") for x in self._sources)
            return ModuleSpec(name, None, is_package=True) if is_folder else None
        if name == self._for_taken:
            return ModuleSpec(name, None, is_package=True)
        if top != self._for_taken and not (top in self.free and _Importer.shown is self):
            return None
        spec = PathFinder.find_spec(name, path or [str(self._handout)])
        if spec and isinstance(spec.loader, SourceFileLoader):
            vars(spec.loader)["exec_module"] = self.exec_module  # it still reads resources
        return spec

    def exec_module(self, module: ModuleType) -> None:
        """Without bytecode, which would be litter in the teacher's folder or in a snapshot."""
        assert module.__spec__
        path, file, own = str(module.__spec__.origin), self._file, set()
        if file and module.__name__.startswith(self.package):
            source, is_main = self._sources[path].decode(), path == f"{file.name}.py"
            # In the main file, its own name may be another module's.
            own = module_names(dict(file.modules) if is_main else self._sources)
            path = file.path if is_main else str(Path(file.path).parent / path)
            vars(module).update(__file__=path, __cutcard_file__=file)
            linecache.cache[path] = (len(source), None, source.splitlines(True), path)
        else:
            source = importlib.util.decode_source(Path(path).read_bytes())

        def import_(
            name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
        ) -> Any:
            self._show()
            top = "" if level else name.partition(".")[0]
            if top in own or top in self._taken:
                package = self.package if top in own else self._for_taken
                found = builtins.__import__(f"{package}.{name}", fromlist=fromlist)
                return found if fromlist else sys.modules[f"{package}.{top}"]
            if self._stored and top == "cutcard" and fromlist and "*" not in fromlist:
                return SimpleNamespace(**{each: _wherever_it_is(name, each) for each in fromlist})
            return builtins.__import__(name, globals, None, fromlist, level)

        vars(module)["__builtins__"] = vars(builtins) | {"__import__": import_}
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))


def _wherever_it_is(module: str, name: str) -> object:
    """A stored plugin may import a name of ours that has since moved or gone.

    A replay needs only the game. So a private name may be a blank, and the scores will tell.
    """
    for home in (module, *(f"cutcard.{each}" for each in _FOR_PLUGINS)):
        with contextlib.suppress(ImportError, AttributeError):
            return getattr(builtins.__import__(home, fromlist=[name]), name)
    return type(name, (), {"__init__": lambda *_, **__: None})


def read_plugin(path: Path) -> PluginFile:
    hide_handout()  # or an earlier league's would pass for installed modules
    name, source = re.sub(r"\W|^(?=\d)", "_", path.stem), _text(path)
    modules: dict[str, str] = {}
    waiting, seen = [source], {name}
    for text in waiting:  # which grows as we go
        for wanted in sorted(_imports_of(text) - seen):
            seen.add(wanted)
            found = _beside(path.parent, wanted)
            modules |= found
            waiting += found.values()
    return PluginFile(name, source, str(path.absolute()), tuple(sorted(modules.items())))


def _text(path: Path) -> str:
    return decode(path.read_bytes())[0].removeprefix("\ufeff").replace("\r\n", "\n")


def _imports_of(source: str) -> set[str]:
    """The top-level names of the modules that a teacher's source imports."""
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError):  # running it will say where
        return set()
    names = [alias.name for x in nodes if isinstance(x, ast.Import) for alias in x.names]
    names += [str(x.module) for x in nodes if isinstance(x, ast.ImportFrom) and not x.level]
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
