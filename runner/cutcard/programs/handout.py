"""Read a game's handout into memory, or say why it cannot be used."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from posixpath import basename

from cutcard.core.errors import ConfigError
from cutcard.core.paths import inner_path, is_within
from cutcard.core.text import size

from .intake.files import MOST_FILES, MOST_FOLDERS_DEEP, Files, is_litter
from .intake.tokens import same_text

MOST_BYTES = 32 * 2**20  # every seat of every match gets a copy
PYTHON_STARTER, JAVA_STARTER = "my_player.py", "MyPlayer.java"  # in a game without an `entry`


@dataclass(frozen=True)
class Handout:
    name: str  # of its folder, from the plugin's
    path: Path
    files: Files
    entries: tuple[str, ...]  # what students replace; several where they choose a language

    @property
    def starter(self) -> Files:
        return {name: data for name, data in self.files.items() if self._is_starter(name)}

    @property
    def given(self) -> Files:
        """What every player gets. The starter is left out, so that it never plays by accident."""
        return {name: data for name, data in self.files.items() if not self._is_starter(name)}

    def is_entry(self, name: str) -> bool:
        return any(is_within(name, entry) for entry in self.entries)

    def _is_starter(self, name: str) -> bool:
        return self.is_entry(name) if self.entries else name in (PYTHON_STARTER, JAVA_STARTER)

    def without_copies(self, files: Files) -> Files:
        """Without the handout's own files, wherever the student put them."""
        originals: dict[str, list[bytes]] = {}
        for name, data in self.files.items():
            originals.setdefault(basename(name), []).append(data)
        return {
            name: data
            for name, data in files.items()
            if not (data and any(same_text(data, x) for x in originals.get(basename(name), ())))
        }

    def holds(self, path: Path) -> bool:
        return path.resolve().is_relative_to(self.path.resolve())


def read_handout(home: Path, name: object, entries: Sequence[object]) -> Handout:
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
    return Handout(folder, home / folder, files, tuple(filter(None, inside)))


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
