"""Which modules a submission names. This is a pattern, since its code is never parsed here."""

import os
import re
import sys
from collections import defaultdict
from functools import lru_cache
from importlib.machinery import PathFinder
from pathlib import Path
from typing import NamedTuple

_IMPORT = re.compile(rb"(?m)(?:^|[;:])[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]{1,500}))")
WHOLE_IMPORT = re.compile(
    r"(?m)(?:^|[;:])[ \t]*+(?:from|import)\b([^\n(#]{0,500}(?:\([^)]{0,2000})?)"
)
# Large parts that a library loads late, by what shows that they will be wanted. Naming every part
# that is imported would leave few players with a template to share.
_PARTS = {
    "torch._dynamo": rb"optim\b|\.compile\b",
    "matplotlib.pyplot": rb"pyplot",
    "matplotlib.font_manager": rb"font_manager",
    "PIL.Image": rb"Image",
}


class Modules(NamedTuple):
    imported: frozenset[str]  # the top-level names, less its own
    own: frozenset[str]  # those that it imports by a top-level name
    libraries: tuple[str, ...]  # the installed ones that could be imported before it starts


def imported_by(source: bytes) -> set[str]:
    """The top-level names."""
    lines = [(package or listed).decode() for package, listed in _IMPORT.findall(source)]
    return {name for line in lines for name in re.findall(r"(?:^|,)\s*(\w+)", line)}


@lru_cache(maxsize=4096)
def modules_of(snapshot: Path, first: tuple[str, ...] = (".",), caller: str = "") -> Modules:
    """Of the code that runs, which begins with the `first` paths and whatever `caller` mentions."""
    paths = sorted(filter(Path.is_file, snapshot.rglob("*.py")))
    own = {part for x in paths for part in x.relative_to(snapshot).with_suffix("").parts}
    places = [snapshot / os.path.splitext(each)[0] for each in first if each]
    running = [x for x in paths if any(map(x.with_suffix("").is_relative_to, places))]
    source = _with_imported(running, paths, re.findall(r"\w+", caller))
    names = imported_by(source)
    libraries = {name for name in names - own if _can_come_first(name, source)}
    parts = (x for x in _PARTS if x.partition(".")[0] in libraries and re.search(_PARTS[x], source))
    return Modules(frozenset(names - own), frozenset(names & own), (*sorted(libraries), *parts))


def _with_imported(running: list[Path], among: list[Path], words: list[str]) -> bytes:
    """The source of these files, of those that the words name, and of all that they import."""
    unread, sources = defaultdict(list, {"": running}), {}
    for path in among:
        unread[path.parent.name if path.stem == "__init__" else path.stem].append(path)
    for word in (words := ["", *words]):  # which grows as we go
        for path in unread.pop(word, ()):
            sources[path] = path.read_bytes()
            imports = WHOLE_IMPORT.findall(sources[path].decode(errors="replace"))
            words += re.findall(r"\w+", " ".join(imports))
    return b"\n".join(sources.values())


def _can_come_first(name: str, source: bytes) -> bool:
    """Looking for it does not import it. A variable such as KERAS_BACKEND must be set earlier."""
    if name == "cutcard" or name in sys.stdlib_module_names or not PathFinder.find_spec(name):
        return False
    return not re.search(rb"""["']%b_[A-Z_]+["']""" % name.upper().encode(), source)
