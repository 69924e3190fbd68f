"""Read a game's handout into memory, or say why it cannot be used."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from posixpath import basename

from cutcard.core.errors import ConfigError
from cutcard.core.paths import inner_path, is_pattern, is_within, matches
from cutcard.core.text import size

from .intake.files import MOST_FILES, MOST_FOLDERS_DEEP, Files, by_name, is_litter
from .intake.tokens import same_text
from .mentions import used_by

MOST_BYTES = 32 * 2**20  # every seat of every match gets a copy
PYTHON_STARTER, JAVA_STARTER = "my_player.py", "MyPlayer.java"  # in a game without an `entry`
MAIN = re.compile(rb"\bmain\s*\(")  # of a program in C, Java and their like
_EXTENDS = re.compile(rb"(?m)^class \w+\((?!object\b)\w")
_CALLED = re.compile(rb"""["']([\w.]+):[A-Za-z_]""")


@dataclass(frozen=True)
class Handout:
    name: str  # of its folder, from the plugin's
    path: Path
    files: Files
    entries: dict[str, str]  # what students replace, with the commands for any that is a program
    editable: set[str] | None  # the other files that they fill in; None if the game does not say
    plugin: bytes  # the game's source, which shows what its engine uses

    @cached_property
    def starter(self) -> Files:
        names = chain(*map(self._starters_of, self.entries or (PYTHON_STARTER, JAVA_STARTER)))
        return {name: self.files[name] for name in names}

    @cached_property
    def given(self) -> Files:
        """What every player gets. The starter is left out, so that it never plays by accident.

        Under a pattern it stays, since a student's own file takes nobody's place.
        """
        stays = {name for x in self.entries if is_pattern(x) for name in within(self.files, x)}
        return {n: x for n, x in self.files.items() if n in stays or n not in self.starter}

    @cached_property
    def called(self) -> Files:
        """The modules that the plugin names as it calls a player."""
        paths = {x.decode().replace(".", "/") + ".py" for x in _CALLED.findall(self.plugin)}
        return {name: data for name, data in self.files.items() if name in paths}

    def _starters_of(self, entry: str) -> list[str]:
        """A pattern may match the engine's files too, and no student's copy may replace those."""
        found = within(self.files, entry)
        if not is_pattern(basename(entry)) or not all(matches(name, entry) for name in found):
            return found
        if entry.endswith(".py"):
            engine = {*used_by({"plugin.py": self.plugin} | self.called, self.files)}
            engine.update(self.called if b".make(" in self.plugin else ())
            free = [name for name in found if name not in engine and "__" not in basename(name)]
            sure = [name for name in free if _EXTENDS.search(self.files[name])] or free
        else:
            sure = [name for name in found if len(found) == 1 and MAIN.search(self.files[name])]
        return [name for name in found if name in sure or name in (self.editable or ())]

    def without_copies(self, files: Files) -> Files:
        """Without the handout's own files, wherever the student put them."""
        originals = by_name(self.files)
        return {
            name: data
            for name, data in files.items()
            if not data
            or not any(same_text(data, self.files[x]) for x in originals.get(basename(name), ()))
        }

    def holds(self, path: Path) -> bool:
        return path.resolve().is_relative_to(self.path.resolve())


def within(names: Iterable[str], pattern: str) -> list[str]:
    """Those that match, or lie in a folder that does."""
    return [name for name in names if matches(name, pattern) or matches(name, f"{pattern}/**")]


def read_handout(home: Path, name: object) -> Files:
    """`home` is the plugin's folder."""
    folder = inner_path(name)
    if folder is None:
        raise ConfigError(f"its handout must be a folder beside the plugin, not {name}")
    if not (home / folder).is_dir():
        raise ConfigError(f"its handout is missing: there is no folder {home / folder}")
    if not (files := read_folder(home / folder, "its handout")):
        raise ConfigError(f"its handout, {home / folder}, is empty")
    if any(is_within(file.removesuffix(".py"), "cutcard") for file in files):
        raise ConfigError("its handout has a module called cutcard, which would hide the real one")
    return files


def read_folder(folder: Path, title: str) -> Files:
    return read_files(folder, [folder], title)


def read_files(folder: Path, parts: Sequence[Path], title: str) -> Files:
    """Each of the `parts` is a file or a folder, within `folder`."""
    files: Files = {}
    room = MOST_BYTES
    for path in (y for x in parts for y in (_files_in(x, x, title) if x.is_dir() else [x])):
        room -= path.stat().st_size
        if room < 0 or len(files) == MOST_FILES:
            limit = size(MOST_BYTES) if room < 0 else f"{MOST_FILES:,} files"
            raise ConfigError(f"{title}, {folder}, is past the limit of {limit}")
        files[path.relative_to(folder).as_posix()] = path.read_bytes()
    return files


def _files_in(folder: Path, top: Path, title: str) -> Iterator[Path]:
    if len(folder.relative_to(top).parts) > MOST_FOLDERS_DEEP:
        raise ConfigError(f"{title}'s folders go more than {MOST_FOLDERS_DEEP} deep: {folder}")
    for path in sorted(folder.iterdir()):
        if is_litter(path.name) or (path / "pyvenv.cfg").exists():
            continue
        if path.is_symlink() and not path.resolve().is_relative_to(top.resolve()):
            advice = "Put a copy there, or remove it"
            raise ConfigError(f"{path} is a link that leads out of {title}. {advice}")
        if path.is_symlink() and folder.resolve().is_relative_to(path.resolve()):
            raise ConfigError(f"{path} is a link to a folder that holds it; remove the link")
        if path.is_dir():
            yield from _files_in(path, top, title)
        elif path.is_file():
            yield path
        else:
            raise ConfigError(f"{path} is a broken link or a special file; remove it")
