"""Choose which of a submission's files is the player. No code of the student's is run.

A search lists the candidates, each with why it may be the one, and `choose_file` takes the best.
A game with an `entry` is searched by file name, and any other by the classes that players extend.
"""

import posixpath
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import NamedTuple

from cutcard.sandbox.imports import imported_by
from cutcard.sdk._notebook import NOTEBOOK_SUFFIX

from .entry import Entry
from .handout import Handout
from .intake import notebooks
from .intake.files import Files, Submission, folders_of, moved
from .intake.tokens import same_code, same_text

_DEFINITION = re.compile(rb"(?m)^(?:def (\w+)|class (\w+)(?:\((?:\w+\.)*+(\w+))?)")
_USED = re.compile(rb"\b(?:from|import|extends) +(?:\w+\.)*+(\w+)")


class Why(IntEnum):
    """Why a file may be the player. The best reason comes first."""

    CHOSEN = auto()  # by the league file's `player`
    OWN_ID = auto()  # it is named after the student
    WORK = auto()  # it has the entry's name or a player's class, and is not the starter
    NAMED_NOTEBOOK = auto()  # it is like the entry, and has its name but for the suffix
    LIKE_THE_ENTRY = auto()  # it defines what the starter does, and so does a notebook
    SAME_LANGUAGE = auto()  # as the entry
    STARTER = auto()  # with no change but comments
    ANY_NOTEBOOK = auto()


class Candidate(NamedTuple):
    why: Why
    path: str  # of a file or a folder; the whole submission is ""
    entry: str = ""  # the one that it stands for

    def files(self, among: Files) -> Files:
        """Its own, under the names that they will have."""
        return moved(among, self.path, self.entry or self.path)


@dataclass(frozen=True)
class ByClass:
    entry: Entry
    starters: Files
    players_in: Callable[[Files], dict[str, str]]  # each class that looks like one, with its file

    def candidates(self, files: Files, from_notebooks: Collection[str]) -> Iterator[Candidate]:
        wanted = {self.entry.player, *self.entry.player.replace(",", " ").split()}  # by role
        for name, file in self.players_in(files).items() if self.entry.player else ():
            if name in wanted:
                yield Candidate(Why.CHOSEN, file)
        sources = [x for x in sorted(wanted & files.keys()) if x.endswith((".py", ".java"))]
        yield from (Candidate(Why.CHOSEN, name) for name in sources)
        blank = self.blank_starters(files)
        for name, file in self.players_in({n: files[n] for n in files if n not in blank}).items():
            is_theirs = self.entry.is_named_in(name) or self.entry.is_named_in(file)
            yield Candidate(Why.OWN_ID if is_theirs else Why.WORK, file)
        yield from (Candidate(Why.STARTER, name) for name in blank)

    def blank_starters(self, files: Files) -> list[str]:
        """The files that differ from a starter only in comments, unless they are imported."""
        blank = {
            name: posixpath.basename(name).partition(".")[0].encode()
            for name, data in sorted(files.items())
            for starter, code in self.starters.items()
            if name.endswith(posixpath.splitext(starter)[1]) and same_code(name, data, code)
        }
        others = (files[name] for name in files if blank and name not in blank and is_source(name))
        used = set(_USED.findall(b"\n".join(others)))
        return [name for name, stem in blank.items() if stem not in used]

    def notebooks(self, files: Files) -> list[str]:
        """Those that may hold the student's work."""
        return notebooks.notebooks_in(files)

    def convert(self, submission: Submission, names: list[str]) -> None:
        notebooks.convert_notebooks(submission, names, lambda files: bool(self.players_in(files)))

    def is_work(self, code: bytes) -> bool:
        files = {"cells.py": code}
        return bool(self.players_in(files)) and not self.blank_starters(files)


class ByName:
    def __init__(self, handout: Handout, wanted: str) -> None:
        self._handout, self._wanted = handout, wanted

    def candidates(self, files: Files, from_notebooks: Collection[str]) -> Iterator[Candidate]:
        wanted, named, others = self._wanted, [*self.named(files)], [*self._others(files)]
        # A script that was saved from a notebook stands for it.
        scripts = [each.path for each in others if each.path not in from_notebooks]
        saved = {path.removesuffix(".py") + NOTEBOOK_SUFFIX for path in scripts}
        works = {x.path for x in others if from_notebooks and self.is_work(files.get(x.path, b""))}
        works -= saved
        for each in named + others:
            is_notebook = each.path in from_notebooks
            if wanted and wanted in (each.path, each.path.removesuffix(".py")):
                yield each._replace(why=Why.CHOSEN)
            elif each in named:
                yield each
            elif is_notebook and each.path in works and _stem(each.path) == _stem(each.entry):
                yield each._replace(why=Why.NAMED_NOTEBOOK)
            elif each.path in works and not works.isdisjoint(from_notebooks):
                yield each._replace(why=Why.LIKE_THE_ENTRY)
            else:
                yield each._replace(why=Why.ANY_NOTEBOOK) if is_notebook else each
        for entry in self._handout.entries if wanted in files else ():  # even a handout's file
            if posixpath.splitext(entry)[1] == posixpath.splitext(wanted)[1]:
                yield Candidate(Why.CHOSEN, wanted, entry)

    def named(self, files: Files) -> Iterator[Candidate]:
        """What has an entry's name, in any letter case. The first entry and the top come first."""
        folders = {folder for name in files for folder in folders_of(name)}
        for entry in self._handout.entries:
            name = posixpath.basename(entry).casefold()
            among = folders if self._is_folder(entry) else files
            paths = [path for path in among if posixpath.basename(path).casefold() == name]
            for path in sorted(paths, key=lambda each: (each.count("/"), each)):
                is_starter = all(map(self._is_unchanged, moved(files, path, entry).items()))
                yield Candidate(Why.STARTER if is_starter else Why.WORK, path, entry)

    def _others(self, files: Files) -> Iterator[Candidate]:
        """What could be an entry under another name."""
        handout, own = self._handout, self._handout.without_copies(files)
        known = {posixpath.basename(name) for name in handout.files}
        # A module that the starter imports is its helper, and not its replacement.
        helpers = {name for data in handout.starter.values() for name in imported_by(data)}
        for entry in handout.entries:
            if self._is_folder(entry):
                inner = moved(handout.starter, entry, "").keys() - {"__init__.py"}
                inner = inner or {"__init__.py"}
                homes = {posixpath.dirname(n) for n in own if posixpath.basename(n) in inner}
                yield from (Candidate(Why.SAME_LANGUAGE, home, entry) for home in sorted(homes))
                continue
            for name in sorted(own):
                stem, suffix = posixpath.splitext(posixpath.basename(name))
                is_new = stem + suffix not in known and stem != "__init__" and stem not in helpers
                if is_new and suffix == posixpath.splitext(entry)[1]:
                    yield Candidate(Why.SAME_LANGUAGE, name, entry)

    def _is_folder(self, entry: str) -> bool:
        return any(name.startswith(f"{entry}/") for name in self._handout.files)

    def _is_unchanged(self, file: tuple[str, bytes]) -> bool:
        name, data = file
        if (starter := self._handout.starter.get(name)) is None:
            return False
        if notebooks.notebooks_in([name]):
            return notebooks.cells_of(data) == notebooks.cells_of(starter)
        return same_text(data, starter) or same_code(name, data, starter)

    def notebooks(self, files: Files) -> list[str]:
        handout = self._handout.files
        given = [notebooks.cells_of(handout[name]) for name in notebooks.notebooks_in(handout)]
        names = notebooks.notebooks_in(files)
        return [name for name in names if notebooks.cells_of(files[name]) not in given]

    def convert(self, submission: Submission, names: list[str]) -> None:
        if not notebooks.notebooks_in(self._handout.entries):  # or they are candidates as they are
            notebooks.convert_notebooks(submission, names)

    def is_work(self, code: bytes) -> bool:
        """Whether it defines or extends what the starter does, and is not the starter itself."""
        starters = [data for name, data in self._handout.starter.items() if name.endswith(".py")]
        expected = set().union(*map(_outline, starters))
        is_like = not expected or not expected.isdisjoint(_outline(code))
        return is_like and not any(same_code("a.py", code, x) for x in starters)


def choose_file(submission: Submission, search: ByClass | ByName, wanted: str) -> list[Candidate]:
    """The best candidates, which are equally good. Notebooks become scripts only if one is."""
    files, names = submission.files, search.notebooks(submission.files)
    best = _best(search.candidates(files, ()))
    is_settled = best and best[0].why <= (Why.CHOSEN if wanted else Why.WORK)
    if names and not is_settled:
        trial = Submission(dict(files), list(submission.repairs))
        search.convert(trial, names)
        made = trial.files.keys() - files.keys()
        then = _best(search.candidates(trial.files, made))
        is_better = not best or (then and then[0].why < best[0].why)
        if is_better and any(each.files(trial.files) != each.files(files) for each in then):
            submission.become(trial)
            return then
    is_script = best and Why.CHOSEN < best[0].why < Why.STARTER
    if is_script and not wanted and (not best[0].entry or best[0].entry.endswith(".py")):
        notebooks.note_passed_over(submission, names, search.is_work, best[0].path)
    return best


def _best(candidates: Iterator[Candidate]) -> list[Candidate]:
    found = list(dict.fromkeys(candidates))
    best = min((each.why for each in found), default=None)
    return [each for each in found if each.why == best]


def _outline(source: bytes) -> set[bytes]:
    return {name for names in _DEFINITION.findall(source) for name in names if name}


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0].casefold()


def is_source(name: str) -> bool:
    return name.endswith((".py", ".java")) or bool(notebooks.notebooks_in([name]))
