"""A submission's files: list them, and hold them in memory within fixed limits."""

import os
import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from cutcard.core.faults import Reason
from cutcard.core.text import Note, one_line, size

from .text import decode

Files = dict[str, bytes]  # by relative path, with forward slashes
HoldsPlayer = Callable[[Files], bool]

MOST_BYTES = 64 * 2**20  # unpacked, not counting what is left out
MOST_SOURCE_BYTES = 16 * 2**20  # in one file
MOST_FILES = 2000
MOST_FOLDERS_DEEP = 20
MOST_ARCHIVE_BYTES = 128 * 2**20
MOST_LISTED = 50_000  # entries in one archive or folder, counting what is left out
MOST_ARCHIVES_DEEP = 3
_MOST_REPAIRS_LISTED = 500

_LITTER = re.compile(Path(__file__).with_name("litter.txt").read_text("utf-8"), re.I | re.VERBOSE)
_DOCUMENT = re.compile(r".*\.(pdf|docx?|pptx?|odt)", re.IGNORECASE)


class Unreadable(Exception):
    """Why one submission cannot be played. It stops nobody else.

    `advice` ends the message, and is for the teacher.
    """

    def __init__(self, message: str, reason: Reason = Reason.UNREADABLE, advice: str = "") -> None:
        super().__init__(message + advice)
        self.reason, self.advice = reason, advice


@dataclass(frozen=True)
class Item:
    """A file that has been listed, but not yet read."""

    name: str
    read: Callable[[int], bytes]  # at most this many bytes
    is_link: bool = False  # or anything else but a plain file


class Guess(StrEnum):
    """How a repair may have wronged the student. Notes with these codes may hold the mark."""

    STARTER = "starter"  # it plays, though other work was handed in
    PASSED_OVER = "passed_over"  # another file or class could have been meant
    DROPPED_LINES = "dropped_lines"  # of a notebook
    CHANGED_COPY = "changed_copy"  # of a handout's file, which gave way to the handout's own
    USES_CHANGED_COPY = "uses_changed_copy"  # and the game does not say what is `editable`
    PICKED = "picked"  # one file of several, as the only one that looks like a player
    HALF_RUN = "half_run"  # a notebook plays without code that its player may need
    BUILD_IN_DOUBT = "build_in_doubt"  # it failed, perhaps by the teacher's line or this machine
    BUILD_CUT_SHORT = "build_cut_short"  # by a time limit or a signal, not by an error in the code


@dataclass
class Submission:
    """Each repair's wording follows the word "cutcard"."""

    files: Files = field(default_factory=dict)
    repairs: list[Note] = field(default_factory=list)
    entry: str = ""  # which of the game's entries it was taken for; that may be a pattern
    file: str = ""  # the path among `files` of the player's own file or folder

    def tidied(self, code: str, wording: str = "", /, **facts: object) -> None:
        """It changed nothing that the student would care about."""
        self.add(Note.of(code, wording, **facts))

    def repaired(self, code: str, wording: str = "", /, **facts: object) -> None:
        self.add(Note.of(code, wording, **facts).for_student())

    def passed_over(self, chosen: str, other: str) -> None:
        self.repaired(Guess.PASSED_OVER, players=[chosen, other])

    def add(self, repair: Note) -> None:
        is_new_guess = repair.code in {*Guess} and all(x.code != repair.code for x in self.repairs)
        if len(self.repairs) >= _MOST_REPAIRS_LISTED and not is_new_guess:
            repair = Note.of("more_repairs").for_student()
        if repair not in self.repairs:
            self.repairs.append(repair)

    def become(self, other: "Submission") -> None:
        self.files, self.repairs = other.files, other.repairs


def litter_in(path: str, environments: set[str]) -> str | None:
    """The leading part of `path` that is no part of a player, if any."""
    parts = path.split("/")
    for depth, part in enumerate(parts, 1):
        leading = "/".join(parts[:depth])
        if leading in environments or is_litter(part):
            return leading
    return path if is_document(path) else None


def is_litter(name: str) -> bool:
    """Whether a file or folder was made by a system or a tool, and not by a person."""
    return bool(_LITTER.fullmatch(name))


def is_document(name: str) -> bool:
    """Whether it is a write-up. Those are left out, so that editing one replays no match."""
    return bool(_DOCUMENT.fullmatch(name))


def clean_path(name: str) -> str:
    """`name` as a path that stays inside the submission."""
    parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".")]
    if ".." in parts or name.startswith(("/", "\\")) or re.match(r"[A-Za-z]:", name):
        raise Unreadable(f"the path {one_line(name)} leads outside the submission")
    sizes = (len(part.encode()) for part in parts)
    if not parts or "\0" in name or len(name.encode()) > 1000 or max(sizes) > 240:
        raise Unreadable(f"{one_line(name, 60) or 'an empty name'} cannot be a file's name")
    return "/".join(map(_as_windows_allows, parts) if os.name == "nt" else parts)


def _as_windows_allows(name: str) -> str:
    name = re.sub(r'[<>:"|?*\x00-\x1f]|[. ]$', "_", name)
    return f"_{name}" if re.match(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)", name) else name


def too_large(limit: int = MOST_BYTES) -> Unreadable:
    return Unreadable(f"it is larger than the limit of {size(limit)}")


def too_many(limit: int) -> Unreadable:
    return Unreadable(f"it has more than the limit of {limit:,} files")


def disk_name(name: str) -> str:
    """A name from the disk as real text, even if it was unpacked there in Big5 or GBK."""
    return decode(os.fsencode(name))[0]


def on_disk(path: Path, name: str, follow: bool = False) -> Item:
    def read(most: int) -> bytes:
        with path.open("rb") as file:
            return file.read(min(most, path.stat().st_size))

    return Item(name, read, is_link=(path.is_symlink() and not follow) or not path.is_file())


def items_of(files: Files) -> Callable[[], list[Item]]:
    def item(name: str) -> Item:
        return Item(name, lambda most: files[name][:most])

    return lambda: list(map(item, files))


def list_path(path: Path) -> Iterator[Item]:
    """A file, or the files under a folder. Only `path` itself may be a link."""
    if not path.is_dir():
        yield on_disk(path, disk_name(path.name), follow=True)
        return
    waiting = [(path, "")]
    while waiting:
        folder, prefix = waiting.pop()
        for child in sorted(folder.iterdir()):
            name = prefix + disk_name(child.name)
            if child.is_symlink() or not child.is_dir():
                yield on_disk(child, name)
            elif _is_a_tools_folder(child):
                yield Item(f"{name}/pyvenv.cfg", bytes)  # enough to be noted as left out
            elif name.count("/") > MOST_FOLDERS_DEEP:
                yield Item(f"{name}/...", bytes)  # enough to be refused
            else:
                waiting.append((child, name + "/"))


def _is_a_tools_folder(folder: Path) -> bool:
    is_results = (folder / "results.sqlite").exists() and (folder / "snapshots").exists()
    return is_results or (folder / "pyvenv.cfg").exists() or is_litter(folder.name)


def id_from_name(name: str, is_folder: bool) -> str:
    """A name without its extension: s1001 for s1001.zip, s1001.tar.gz or s1001.py.txt."""
    if not is_folder:
        name = re.sub(r"(?<=.)(\.(tar|py|java|ipynb))?\.\w+$", "", name, flags=re.IGNORECASE)
    return one_line(name, 100).replace(":", "_") or "_"


def folders_of(name: str) -> Iterator[str]:
    while name := posixpath.dirname(name):
        yield name


def moved(files: Files, source: str, target: str) -> Files:
    """The files at or under `source`, as they would be at or under `target`. The top is ""."""
    if source in files:
        return {target: files[source]}
    start = f"{source}/" if source else ""
    inside = [name for name in files if name.startswith(start)]
    return {posixpath.join(target, name.removeprefix(start)): files[name] for name in inside}


def main_file(name: str, folder: Path) -> Path | None:
    """The file of a class such as foop.PlayerB1, among everyone's. `foop` may be left out."""
    simple = name.rpartition(".")[2]
    stems = [name] if "/" in name else [name.replace(".", "/"), simple, f"foop/{simple}"]
    paths = (folder / f"{stem}{suffix}" for suffix in (".py", ".java", ".class") for stem in stems)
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
