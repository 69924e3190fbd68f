"""Lay a submission over the handout. What is left is the student's own files, each in its place."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from cutcard.core.faults import Reason
from cutcard.core.paths import is_within
from cutcard.core.text import listing, one_line
from cutcard.sandbox.imports import imported_by
from cutcard.sdk._notebook import NOTEBOOK_SUFFIX

from .handout import Handout
from .intake import notebooks
from .intake.files import Files, Guess, Submission, Unreadable
from .intake.tokens import same_code

_CHOOSE = ". Keep one, or give its path with `player:` in the league file"
_DEFINITION = re.compile(rb"(?m)^(?:def (\w+)|class (\w+)(?:\((?:\w+\.)*+(\w+))?)")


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
    if notebooks.notebooks_in([found.entry]):  # the starter itself is a notebook
        notebooks.convert_notebooks(submission, [found.entry])
        if code := submission.files.pop(notebooks.converted_name(found.entry), None):
            submission.files[f"{posixpath.splitext(found.entry)[0]}.py"] = code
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
    for entry in handout.entries if wanted in files else ():  # even a copy of the handout's
        if posixpath.splitext(entry)[1] == posixpath.splitext(wanted)[1]:
            return Found(wanted, entry)
    changed = [each for each in named if not _is_starter(each, files, handout)]
    in_notebooks = not changed or notebooks.notebooks_in([wanted.removesuffix(".py")])
    others = _with_notebooks(submission, handout, wanted) if in_notebooks else []
    if not others:
        others = [_the_one(changed, submission)] if changed else list(_by_kind(files, handout))
        if len(others) == 1 and others[0].entry.endswith(".py"):
            own = _own_notebooks(files, handout)
            notebooks.note_passed_over(submission, own, lambda code: _is_work(code, handout))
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
        unused = without_copies(files, handout).keys() - named[0].files(files).keys()
        is_alone = not any(x.endswith(".py") and x != named[0].path for x in unused)
        guess = None if is_alone and not _own_notebooks(files, handout) else Guess.STARTER
        submission.note(f"found that {named[0].entry} is the starter, unchanged", guess=guess)
        return named[0]
    has = listing((one_line(name, 60) for name in sorted(submission.files)), 8)
    raise Unreadable(f"it has no {' or '.join(handout.entries)}, only {has}", Reason.NO_PLAYER)


def _with_notebooks(submission: Submission, handout: Handout, wanted: str) -> list[Found]:
    """What could be the entry, if a notebook is among that. Only then are notebooks converted."""
    names = _own_notebooks(submission.files, handout)
    if not names or notebooks.notebooks_in(handout.entries):
        return []
    trial = Submission(dict(submission.files), list(submission.repairs))
    notebooks.convert_notebooks(trial, names)
    files, scripts = trial.files, list(_by_kind(submission.files, handout))
    new = [each for each in _by_kind(files, handout) if each not in scripts]
    # A script that was saved from a notebook stands for it.
    saved = {each.path.removesuffix(".py") + NOTEBOOK_SUFFIX for each in scripts}
    works = [x for x in new if x.path not in saved and _is_work(files.get(x.path, b""), handout)]
    is_all_there_is = not scripts and not any(_by_name(files, handout))
    found = (
        [each for each in new if wanted in (each.path, each.path.removesuffix(".py"))]
        or [each for each in _by_name(files, handout) if not _is_starter(each, files, handout)]
        or [each for each in works if _stem(each.path) == _stem(each.entry)]
        or (works and works + [x for x in scripts if _is_work(files.get(x.path, b""), handout)])
        or (new if is_all_there_is else [])
    )
    if found:
        submission.files, submission.repairs = trial.files, trial.repairs
    return found


def _own_notebooks(files: Files, handout: Handout) -> list[str]:
    given = [notebooks.cells_of(handout.files[n]) for n in notebooks.notebooks_in(handout.files)]
    return [n for n in notebooks.notebooks_in(files) if notebooks.cells_of(files[n]) not in given]


def _is_work(code: bytes, handout: Handout) -> bool:
    """Whether it defines or extends what the starter does, and is not the starter itself."""

    def outline(source: bytes) -> set[bytes]:
        return {name for names in _DEFINITION.findall(source) for name in names if name}

    starters = [data for name, data in handout.starter.items() if name.endswith(".py")]
    expected = set().union(*map(outline, starters))
    is_like = not expected or not expected.isdisjoint(outline(code))
    return is_like and not any(same_code("a.py", code, each) for each in starters)


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0].casefold()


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
        note = f"chose {first.path} over {each.path}, since it is nearer the top"
        submission.note(note, guess=Guess.PASSED_OVER)
    return first


def _is_starter(found: Found, files: Files, handout: Handout) -> bool:
    own, starter = found.files(files), handout.starter
    return all(name in starter and _same_work(name, own[name], starter[name]) for name in own)


def _same_work(name: str, one: bytes, other: bytes) -> bool:
    if notebooks.notebooks_in([name]):
        return notebooks.cells_of(one) == notebooks.cells_of(other)
    return _same(one, other) or same_code(name, one, other)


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
