"""Lay a submission over the handout. What is left is the student's own files, each in its place."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from cutcard.core.faults import Reason
from cutcard.core.paths import is_within
from cutcard.core.text import listing, one_line
from cutcard.intake.files import Files, Submission, Unreadable
from cutcard.intake.notebooks import convert_notebooks
from cutcard.sandbox.imports import imported_by

from .folder import Handout

_CHOOSE = ". Keep one, or give its path with `player:` in the league file"


class Found(NamedTuple):
    """A file or folder of a submission that stands for an entry. Its whole is the path ""."""

    path: str
    entry: str

    def files(self, among: Files) -> Files:
        """Its own, under the names that they will have."""
        return _moved(among, self.path, self.entry)


def holds_entry(files: Files, handout: Handout) -> bool:
    return any(not _is_starter(each, files, handout) for each in _by_name(files, handout))


def lay_over(submission: Submission, handout: Handout, wanted: str = "") -> None:
    """`wanted` is the path that the teacher chose, if it is one."""
    found = _find_entry(submission, handout, wanted)
    files, path, entry = submission.files, found.path.split("/"), found.entry.split("/")
    if path[-1] != entry[-1]:
        submission.note(f"took {found.path or 'the whole submission'} as {found.entry}")
    # As much comes along as is laid out like the handout: at least what lies beside the entry.
    depth = 1
    while depth < min(len(path), len(entry)) and path[-depth - 1] == entry[-depth - 1]:
        depth += 1
    around, to = "/".join(path[:-depth]), "/".join(entry[:-depth])
    others = {name: data for name, data in files.items() if not _under(name, found.path)}
    for name in sorted(without_copies(others, handout)):
        if not _under(name, around):
            submission.note(f"left out {name}", routine=not name.endswith(".py"))
    beside = _moved(others, around, to)
    submission.files = {n: x for n, x in beside.items() if not is_within(n, found.entry)}
    submission.files |= found.files(files)
    give_way(submission, handout)


def give_way(submission: Submission, handout: Handout) -> None:
    """The handout's files win over submitted copies."""
    given = handout.given
    folders = {folder for name in given for folder in _folders_of(name)}
    for name, data in sorted(submission.files.items()):
        if name in given or name in folders or not given.keys().isdisjoint(_folders_of(name)):
            del submission.files[name]
            if name not in given or not _same(data, given[name]):
                submission.note(f"used the handout's {name} in place of a changed copy")


def without_copies(files: Files, handout: Handout) -> Files:
    """Without the handout's own files, wherever the student put them."""
    originals: dict[str, list[bytes]] = {}
    for name, data in handout.files.items():
        originals.setdefault(posixpath.basename(name), []).append(data)
    return {
        name: data
        for name, data in files.items()
        if not (data and any(_same(data, x) for x in originals.get(posixpath.basename(name), ())))
    }


def _find_entry(submission: Submission, handout: Handout, wanted: str) -> Found:
    """The student's work comes before an untouched starter, whatever each is called."""
    files = submission.files
    named = list(_by_name(files, handout))
    if chosen := [each for each in named + list(_by_kind(files, handout)) if each.path == wanted]:
        return chosen[0]
    if changed := [each for each in named if not _is_starter(each, files, handout)]:
        return _the_one(changed, submission)
    if not any(_by_kind(files, handout)):
        convert_notebooks(submission)
    others = list(_by_kind(submission.files, handout))
    if len(others) == 1:
        return others[0]
    if others:
        paths = listing(one_line(each.path, 60) for each in others)
        lack = "is the untouched starter" if named else "is missing"
        raise Unreadable(
            f"{others[0].entry} {lack}, and any of these could be meant: {paths}",
            Reason.SEVERAL_PLAYERS,
            _CHOOSE,
        )
    if named:
        submission.note(f"found that {named[0].entry} is the starter, unchanged")
        return named[0]
    has = listing((one_line(name, 60) for name in sorted(submission.files)), 8)
    raise Unreadable(f"it has no {' or '.join(handout.entries)}, only {has}", Reason.NO_PLAYER)


def _by_name(files: Files, handout: Handout) -> Iterator[Found]:
    """What has an entry's last name, in any letter case. The first entry and the top come first."""
    folders = {folder for name in files for folder in _folders_of(name)}
    for entry in handout.entries:
        name = posixpath.basename(entry).casefold()
        among = folders if _is_folder(entry, handout) else files
        paths = [path for path in among if posixpath.basename(path).casefold() == name]
        yield from (Found(path, entry) for path in sorted(paths, key=lambda x: (x.count("/"), x)))


def _by_kind(files: Files, handout: Handout) -> Iterator[Found]:
    """What could be an entry under another name."""
    own = without_copies(files, handout)
    known = {posixpath.basename(name) for name in handout.files}
    # A module that the starter imports is its helper, and not its replacement.
    helpers = {name for data in handout.starter.values() for name in imported_by(data)}
    for entry in handout.entries:
        if _is_folder(entry, handout):
            inner = _moved(handout.starter, entry, "").keys() - {"__init__.py"} or {"__init__.py"}
            homes = {posixpath.dirname(n) for n in own if posixpath.basename(n) in inner}
            yield from (Found(home, entry) for home in sorted(homes))
            continue
        for name in sorted(own):
            stem, suffix = posixpath.splitext(posixpath.basename(name))
            is_new = stem + suffix not in known and stem != "__init__" and stem not in helpers
            if is_new and suffix == posixpath.splitext(entry)[1]:
                yield Found(name, entry)


def _the_one(found: list[Found], submission: Submission) -> Found:
    first, files = found[0], submission.files
    rivals = [x for x in found if x.entry == first.entry and x.files(files) != first.files(files)]
    if level := [each.path for each in rivals if each.path.count("/") == first.path.count("/")]:
        paths = listing(one_line(path, 60) for path in (first.path, *level))
        raise Unreadable(f"it has several versions: {paths}", Reason.SEVERAL_PLAYERS, _CHOOSE)
    for each in rivals:
        submission.note(f"chose {first.path} over {each.path}, since it is nearer the top")
    return first


def _is_starter(found: Found, files: Files, handout: Handout) -> bool:
    own, starter = found.files(files), handout.starter
    return all(name in starter and _same(data, starter[name]) for name, data in own.items())


def _is_folder(entry: str, handout: Handout) -> bool:
    return any(name.startswith(f"{entry}/") for name in handout.files)


def _same(one: bytes, other: bytes) -> bool:
    """Apart from what an editor changes by itself."""
    return one == other or _lines(one) == _lines(other)


def _lines(data: bytes) -> list[bytes]:
    return [line.rstrip() for line in data.removeprefix(b"\xef\xbb\xbf").rstrip().splitlines()]


def _folders_of(name: str) -> Iterator[str]:
    while name := posixpath.dirname(name):
        yield name


def _under(name: str, place: str) -> bool:
    return not place or is_within(name, place)


def _moved(files: Files, source: str, target: str) -> Files:
    """The files at or under `source`, as they would be at or under `target`."""
    return {
        "/".join(filter(None, [target, name.removeprefix(source).removeprefix("/")])): data
        for name, data in files.items()
        if _under(name, source)
    }
