"""Find a player by its class's name, in a folder where the whole class's files lie together."""

import re
from collections.abc import Iterator
from pathlib import Path

from .files import MOST_BYTES, Item, on_disk

SUFFIXES = (".py", ".java", ".class")


def main_file(name: str, folder: Path) -> Path | None:
    """The file of a class such as foop.PlayerB1. The package `foop` may be left out."""
    simple = name.rpartition(".")[2]
    stems = [name] if "/" in name else [name.replace(".", "/"), simple, f"foop/{simple}"]
    paths = (folder / f"{stem}{suffix}" for suffix in SUFFIXES for stem in stems)
    return next((path for path in paths if path.is_file()), None)


def files_of(main: Path, folder: Path) -> Iterator[Item]:
    """`main`, and the files near it that it mentions, directly or not."""
    if main.is_absolute() or ".." in main.parts:
        folder = main.parent
    near = {path for place in (folder, folder / "foop", main.parent) for path in place.glob("*")}
    near = {path for path in near if path.is_file() and path.stat().st_size < MOST_BYTES}
    code = (".py",) if main.suffix == ".py" else (".java", ".class")
    # A Java helper may be declared in a file of another name. Only what is needed is compiled.
    found = [main, *sorted(p for p in near - {main} if p.suffix == main.suffix == ".java")]
    for path in found:  # which grows as we go
        yield on_disk(path, path.relative_to(folder).as_posix(), follow=True)
        if path.suffix in code:
            text = path.read_bytes().replace(b"\0", b"").decode(errors="replace")
            for other in sorted(near.difference(found)):
                word = other.stem if other.suffix in code else other.name
                if re.search(rf"{re.escape(word)}(?![a-z0-9_])", text):
                    found.append(other)
