"""Split a course platform's download, or a plain folder, into one entry for each student.

Every name in the download ends up in some entry, so that nobody can vanish. Students' files
are only listed here; they are read, within limits, when each entry is prepared.
"""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from cutcard.core.text import Note, one_line
from cutcard.course.class_list import Work, refuse
from cutcard.course.grouping import gathered
from cutcard.course.roster import listed_in
from cutcard.programs.entry import Entry
from cutcard.programs.intake import archives, files
from cutcard.programs.intake.files import Item, Unreadable, id_from_name, is_document, is_litter
from cutcard.programs.intake.text import decode

from .built_in import recognise
from .platform import Part, items_in

_MOST_WRAPPERS = 3
_MOST_PARTS_OF_A_PROJECT = 30
_PROJECT_FOLDERS = Path(__file__).with_name("project_folders.txt").read_text("utf-8").split()
_A_PLAYER = re.compile(r"class \w+\s?\([\w.]{0,80}Player\b|extends [\w.]{0,80}Player\b")
_INNER_CLASS = re.compile(r"\$[\w$]+(?=\.class$)")
# Other forms of a source file; the source is what plays.
_MADE_FROM_SOURCE = (".class", ".pyc", ".ipynb")


def split_download(
    path: Path, password: str | None, own_files: Sequence[Path] = (), sheets: Sequence[Path] = ()
) -> tuple[list[Work], list[Note]]:
    """Each student's work, in order of id, and what the teacher should know of the download.

    `own_files` and `sheets` are the teacher's, which may lie in the folder. The sheets list
    students, and so can settle a name that may be read in two ways.
    """
    own_files = [*own_files, *sheets]
    parts = _on_disk(path, own_files) if path.is_dir() else _in_archive(_list(path, password))
    if _is_one_project(parts):
        id_ = id_from_name(files.disk_name(path.resolve().name), path.is_dir())
        note = Note.of("one_project", download=path.name, id=id_)
        return [Work(Entry(id_, items=partial(_all_items, parts), path=path))], [note]
    for _ in range(_MOST_WRAPPERS):
        if len(parts) == 1 and _is_wrapper(parts[0], packed=not path.is_dir()):
            parts = parts[0].children()
    if not parts:
        raise Unreadable(f"{path.name} has no submissions in it")

    platform, work, others = recognise(parts, partial(listed_in, sheets))
    taken = {each.id for each in work}
    for entry in _plain(others):
        work.append(Work(entry).with_id(f"{entry.id}-extra") if entry.id in taken else Work(entry))
    if not path.is_dir():
        work = [replace(each, entry=replace(each.entry, path=path)) for each in work]
    return sorted(work, key=lambda each: each.id), list(_misfits(others, platform, path))


def _misfits(parts: Sequence[Part], platform: str | None, path: Path) -> Iterator[Note]:
    """`parts` are those that no platform named."""
    if platform:
        for part in parts:
            yield Note.of("stray_upload", name=one_line(part.name), platform=platform)
    elif telling := [part.name for part in parts if part.name.lower() in _PROJECT_FOLDERS]:
        yield Note.of("project_folders", names=telling, download=path.name)


def _list(path: Path, password: str | None) -> list[Item]:
    with path.open("rb") as file:
        if file.read(2) == b"PK":  # read in place, since a class's download can be large
            return archives.list_zip(path.name, str(path), password)
    if not archives.SUFFIX.search(path.name):
        raise Unreadable(f"{path.name} is neither a folder nor a zip")
    if path.stat().st_size > files.MOST_ARCHIVE_BYTES:
        raise Unreadable(f"{path.name} is too large to read as it is; unpack it first")
    return archives.list_archive(path.name, path.read_bytes(), password)


def _on_disk(folder: Path, own_files: Sequence[Path]) -> list[Part]:
    parts = []
    own = {each.resolve() for each in own_files}
    for path in sorted(folder.iterdir()):
        name = files.disk_name(path.name)
        if is_litter(name) or name.startswith(".") or Path(os.path.realpath(path)) in own:
            continue
        if path.is_dir() and not path.is_symlink():
            children = partial(_on_disk, path, own_files)
            parts.append(Part(name, partial(files.list_path, path), children, True, path))
        else:
            parts.append(Part(name, partial(list, [files.on_disk(path, name)]), list, False, path))
    return parts


def _in_archive(items: Sequence[Item]) -> list[Part]:
    parts = []
    folders: dict[str, list[Item]] = {}
    for item in items:
        top, slash, rest = item.name.replace("\\", "/").removeprefix("./").partition("/")
        if is_litter(top):
            continue
        if slash:  # a path that escapes is kept as it is, to be refused for this student alone
            folders.setdefault(top, []).append(replace(item, name=rest) if top.strip(".") else item)
        else:
            parts.append(Part(top, partial(list, [replace(item, name=top)]), list, False))
    for name, inside in folders.items():
        parts.append(Part(name, partial(list, inside), partial(_in_archive, inside), True))
    return parts


def _is_wrapper(only: Part, packed: bool, levels: int = _MOST_WRAPPERS) -> bool:
    """Whether a download's only folder holds the class, or is a class of one."""
    if not only.is_folder or recognise([only])[0]:
        return False
    children = only.children()
    if recognise(children)[0]:
        return True
    is_id = re.fullmatch(r"[A-Za-z]{0,3}\d{3,}", only.name)
    if is_id or not only.name.strip(".") or _is_one_project(children):
        return False
    if len(children) == 1:
        return levels > 1 and _is_wrapper(children[0], False, levels - 1)
    bundles = [each for each in children if each.is_folder or archives.SUFFIX.search(each.name)]
    return len(children) > 1 and (packed or len(bundles) == len(children))


def _is_one_project(parts: Sequence[Part]) -> bool:
    """Whether these are surely the parts of one submission, and not a submission each."""
    if len(parts) > _MOST_PARTS_OF_A_PROJECT or recognise(parts)[0]:
        return False
    bundles = [each for each in parts if each.is_folder or archives.SUFFIX.search(each.name)]
    if any(each.name.lower() not in _PROJECT_FOLDERS for each in bundles):
        return False
    programs = [each for each in parts if each.name.endswith((".py", ".java"))]
    sources = {each.name: decode(each.peek(2**16))[0] for each in programs}
    players = [name for name, text in sources.items() if _A_PLAYER.search(text)]
    if len(players) != 1:
        return bool(bundles) and not sources
    used = {*re.findall(r"\w+", sources[players[0]])}
    helpers = (name.rpartition(".")[0] for name in sources.keys() - players)
    return bool(bundles) or not used.isdisjoint(helpers)


def _all_items(parts: Sequence[Part]) -> Iterator[Item]:
    for part in parts:
        for item in part.items():
            yield replace(item, name=f"{part.name}/{item.name}") if part.is_folder else item


def _plain(parts: Sequence[Part]) -> Iterator[Entry]:
    by_id = gathered((id_from_name(_INNER_CLASS.sub("", x.name), x.is_folder), x) for x in parts)
    for id_, handed_in in by_id.items():
        programs = [each for each in handed_in if not is_document(each.name)] or handed_in
        first, *more = [p for p in programs if not p.name.endswith(_MADE_FROM_SOURCE)] or programs
        if more and all(each.name.endswith(".class") for each in programs):
            yield Entry(id_, items=partial(_all_items, programs), path=first.path)
        elif more:
            names = one_line(" and ".join(each.name for each in (first, *more)))
            yield Entry(id_, items=partial(refuse, f"it is there twice, as {names}; keep one"))
        else:
            reports = [each for each in handed_in if each is not first and is_document(each.name)]
            own = [("", each) for each in (first, *reports)]
            yield Entry(id_, items=partial(items_in, own), path=first.path)
