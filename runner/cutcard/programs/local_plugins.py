"""Read a local plugin with the modules beside it, so that it can run from that text alone."""

from __future__ import annotations

import ast
import importlib
import importlib.util
import re
import sys
from pathlib import Path

from cutcard.match.spec import PluginFile

from .importing import hide_handout
from .intake.text import decode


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
    return PluginFile(name, source, str(path), tuple(sorted(modules.items())))


def _text(path: Path) -> str:
    return decode(path.read_bytes())[0].removeprefix("\ufeff").replace("\r\n", "\n")


def _imports_of(source: str) -> set[str]:
    """The top-level names of the modules that a teacher's source imports."""
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):  # running it will say where
        return set()
    names = []
    for node in ast.walk(tree):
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
