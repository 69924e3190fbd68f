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


_EXTENDS = re.compile(rb"(?m)^class \w+\((?!object\b)\w")
_NAMED_BY_PLUGIN = re.compile(rb"""(make\(\s*)?["']([\w.]+):[A-Za-z_]""")
MAIN = re.compile(rb"\bmain\s*\(")  # of a program in C, Java and their like


@dataclass(frozen=True)
class Handout:
    name: str  # of its folder, from the plugin's
    path: Path
    files: Files
    entries: tuple[str, ...]  # what students replace; several where they choose a language
    commands: tuple[str, ...] = ()  # the text of those that build and run each entry, if any do
    editable: frozenset[str] | None = None  # None if the game does not say
    plugin: bytes = b""  # the game's source, which shows what its engine uses

    @cached_property
    def starter(self) -> Files:
        if not self.entries:
            return {n: x for n, x in self.files.items() if n in (PYTHON_STARTER, JAVA_STARTER)}
        return {name: self.files[name] for x in self.entries for name in self._starters_of(x)}

    @cached_property
    def given(self) -> Files:
        """What every player gets. The starter is left out, so that it never plays by accident.

        Under a pattern it stays, since a student's own file takes nobody's place.
        """
        fixed = [entry for entry in self.entries if not is_pattern(entry)]
        left_out = _within(self.files, fixed) if self.entries else self.starter
        return {name: data for name, data in self.files.items() if name not in left_out}

    @cached_property
    def called(self) -> Files:
        """The modules that the plugin names as it calls a player, but for its base classes."""
        return self._named_by_plugin(as_base=False)

    @cached_property
    def of_the_engine(self) -> set[str]:
        bases = self._named_by_plugin(as_base=True)
        return {*bases, *used_by({".py": self.plugin} | self.called | bases, self.files)}

    def _named_by_plugin(self, as_base: bool) -> Files:
        named = (x for make, x in _NAMED_BY_PLUGIN.findall(self.plugin) if bool(make) == as_base)
        paths = (each.decode().replace(".", "/") + ".py" for each in named)
        return {path: self.files[path] for path in paths if path in self.files}

    def _starters_of(self, entry: str) -> list[str]:
        """A pattern may match the engine's files too, and no student's copy may replace those."""
        found = _within(self.files, [entry])
        if not is_pattern(basename(entry)) or not all(matches(name, entry) for name in found):
            return found
        if entry.endswith(".py"):
            free = [x for x in found if x not in self.of_the_engine and "__" not in basename(x)]
            sure = [name for name in free if _EXTENDS.search(self.files[name])] or free
        else:
            takes_any = basename(entry).startswith("*.")
            sure = [
                x for x in found if not found[1:] and (not takes_any or MAIN.search(self.files[x]))
            ]
        return [name for name in found if name in sure or name in (self.editable or ())]

    def is_entry(self, name: str) -> bool:
        return bool(_within([name], self.entries))

    def commands_of(self, entry: str) -> str:
        return self.commands[self.entries.index(entry)] if self.commands else ""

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


def _within(names: Iterable[str], patterns: Sequence[str]) -> list[str]:
    """Those that match, or lie in a folder that does."""
    return [x for x in names if any(matches(x, y) or matches(x, f"{y}/**") for y in patterns)]


def read_handout(
    home: Path, name: object, entries: Sequence[object], editable: Sequence[object] | None
) -> Handout:
    """`home` is the plugin's folder."""
    folder = inner_path(name)
    if folder is None:
        raise ConfigError(f"its handout must be a folder beside the plugin, not {name}")
    if not (home / folder).is_dir():
        raise ConfigError(f"its handout is missing: there is no folder {home / folder}")
    inside = [inner_path(entry) for entry in entries]
    if None in inside:
        outside = entries[inside.index(None)]
        raise ConfigError(f"its `entry`, {outside}, lies outside the handout; give a path in it")
    files = read_folder(home / folder, "its handout")
    if not files:
        raise ConfigError(f"its handout, {home / folder}, is empty")
    if any(is_within(file.removesuffix(".py"), "cutcard") for file in files):
        raise ConfigError("its handout has a module called cutcard, which would hide the real one")
    to_fill_in = {each: _within(files, [inner_path(each) or "/"]) for each in editable or ()}
    for each in (each for each, found in to_fill_in.items() if not found):
        raise ConfigError(f"its `editable` has {each}, which matches no file in {home / folder}")
    said = None if editable is None else frozenset(chain(*to_fill_in.values()))
    return Handout(folder, home / folder, files, tuple(filter(None, inside)), editable=said)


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
