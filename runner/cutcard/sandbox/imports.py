"""Which modules a submission names. This is a pattern, since its code is never parsed here."""

import re
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

_IMPORT = re.compile(rb"(?m)(?:^|[;:])[ \t]*(?:from[ \t]+(\w+)|import[ \t]+([\w., \t]{1,500}))")


class Modules(NamedTuple):
    imported: frozenset[str]  # the top-level names, less its own
    own: frozenset[str]


def imported_by(source: bytes) -> set[str]:
    """The top-level names."""
    lines = [(package or listed).decode() for package, listed in _IMPORT.findall(source)]
    return {name for line in lines for name in re.findall(r"(?:^|,)\s*(\w+)", line)}


@lru_cache(maxsize=4096)
def modules_of(snapshot: Path) -> Modules:
    imported, own = set(), set()
    for path in snapshot.rglob("*.py"):
        if path.is_file():
            own |= {*path.relative_to(snapshot).parent.parts, path.stem}
            imported |= imported_by(path.read_bytes())
    return Modules(frozenset(imported - own), frozenset(own - {"__init__", "__main__"}))
