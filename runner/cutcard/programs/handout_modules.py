"""Import a handout's modules into cutcard's own process, under their real names.

Two handouts may both have a `game`, so only one at a time is shown in `sys.modules`. A module
whose name is taken, such as a course's own `queue`, goes under a private package instead.
"""

from __future__ import annotations

import builtins
import importlib.util
import itertools
import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, ClassVar

from cutcard.core.paths import module_names

PRIVATE = "cutcard_handout_"
_numbers = itertools.count()


def import_within(package: str, name: str, fromlist: Any) -> Any:
    """What `__import__` gives for `name`, when that really lies in `package`."""
    module = builtins.__import__(f"{package}.{name}", fromlist=fromlist)
    return module if fromlist else sys.modules[f"{package}.{name.partition('.')[0]}"]


class HandoutModules:
    _shown: ClassVar[HandoutModules | None] = None

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._package = f"{PRIVATE}{next(_numbers)}"
        self._hidden: dict[str, ModuleType] = {}  # while another handout is shown
        self.hide_all()
        self.names = module_names(x.relative_to(folder).as_posix() for x in folder.rglob("*.py"))
        self.names.discard("cutcard")  # so that the plugin gets as far as being told why not
        self._taken = {n for n in self.names if n in sys.modules or importlib.util.find_spec(n)}
        self._free = self.names - self._taken

    def show(self) -> None:
        if HandoutModules._shown is not self:
            self.hide_all()
            HandoutModules._shown = self
            sys.modules.update(self._hidden)
            sys.meta_path.insert(0, self)

    @staticmethod
    def hide_all() -> None:
        if shown := HandoutModules._shown:
            own = [name for name in sys.modules if name.partition(".")[0] in shown._free]
            shown._hidden = {name: sys.modules.pop(name) for name in own}
            sys.meta_path.remove(shown)
            HandoutModules._shown = None

    def import_(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        """The `__import__` of the handout's own code, and of its plugin."""
        self.show()
        if not level and name.partition(".")[0] in self._taken:
            return import_within(self._package, name, fromlist)
        return builtins.__import__(name, globals, locals, fromlist, level)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name == self._package:
            package = ModuleSpec(name, None)
            package.submodule_search_locations = [str(self.folder)]
            return package
        if name.partition(".")[0] not in (*self._free, self._package):
            return None
        spec = PathFinder.find_spec(name, path or [str(self.folder)])
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path, self)
        return spec


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, modules: HandoutModules) -> None:
        super().__init__(name, path)
        self._modules = modules

    def get_code(self, fullname: str) -> CodeType:
        # Without a cache, which would be litter in the teacher's folder and damage in a snapshot.
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": self._modules.import_}
        super().exec_module(module)
