"""Choose which of a submission's files is the player. No code of the student's is run.

A search lists the candidates, each with why it may be the one, and `choose_file` takes the best.
A game with an `entry` is searched by file name, and any other by the classes that players extend.
"""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from enum import IntEnum, auto
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import starmap, takewhile
from posixpath import basename, dirname, splitext
from typing import NamedTuple

from cutcard.core.faults import Reason
from cutcard.core.paths import is_pattern, matches
from cutcard.core.text import listing, one_line
from cutcard.sandbox.imports import imported_by
from cutcard.sdk._notebook import NOTEBOOK_SUFFIX

from .entry import Entry
from .game_files import MAIN, Handout, by_name, within
from .intake.files import Files, Guess, Submission, Unreadable, folders_of, moved
from .intake.notebooks import cells_of, convert_notebooks, note_passed_over, notebooks_in
from .intake.text import same_code, same_text
from .mentions import SOURCE, is_used, used_by, words_in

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
    entry: str = ""  # the place that it takes in the handout
    pattern: str = ""  # the game's entry that it stands for, which is that place unless it varies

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
        blank = {}
        for name, data in sorted(files.items()):
            starters = (x for n, x in self.starters.items() if name.endswith(splitext(n)[1]))
            if any(same_code(name, data, starter) for starter in starters):
                blank[name] = basename(name).partition(".")[0].encode()
        others = (files[name] for name in files if blank and name not in blank and is_source(name))
        used = set(_USED.findall(b"\n".join(others)))
        return [name for name, stem in blank.items() if stem not in used]

    def notebooks(self, files: Files) -> list[str]:
        """Those that may hold the student's work."""
        return notebooks_in(files)

    def convert(self, submission: Submission, names: list[str]) -> None:
        convert_notebooks(submission, names, lambda files: bool(self.players_in(files)))

    def is_work(self, code: bytes) -> bool:
        files = {"cells.py": code}
        return bool(self.players_in(files)) and not self.blank_starters(files)


class ByName:
    def __init__(self, handout: Handout, wanted: str) -> None:
        self.handout, self._wanted = handout, wanted
        self._not_starters = by_name(handout.files.keys() - handout.starter.keys())

    def candidates(self, files: Files, from_notebooks: Collection[str]) -> Iterator[Candidate]:
        wanted, others = self._wanted, [*self._others(files)]
        # A script that was saved from a notebook stands for it.
        scripts = [each.path for each in others if each.path not in from_notebooks]
        saved = {path.removesuffix(".py") + NOTEBOOK_SUFFIX for path in scripts}
        paths = {each.path for each in others} - saved if from_notebooks else set()
        works = {path for path in paths if self.is_work(files.get(path, b""))}
        for each in [*self.named(files), *others]:
            is_notebook = each.path in from_notebooks
            if wanted and wanted in (each.path, each.path.removesuffix(".py")):
                yield each._replace(why=Why.CHOSEN)
            elif each.why in (Why.WORK, Why.STARTER):
                yield each
            elif is_notebook and each.path in works and _stem(each.path) == _stem(each.entry):
                yield each._replace(why=Why.NAMED_NOTEBOOK)
            elif each.path in works and not works.isdisjoint(from_notebooks):
                yield each._replace(why=Why.LIKE_THE_ENTRY)
            else:
                yield each._replace(why=Why.ANY_NOTEBOOK) if is_notebook else each
        for entry in self.handout.entries if wanted in files else ():  # even a handout's file
            if splitext(entry)[1] == splitext(wanted)[1]:
                yield _candidate(Why.CHOSEN, wanted, entry)

    def named(self, files: Files) -> Iterator[Candidate]:
        """What has an entry's name, in any letter case. The first entry and the top come first."""
        folders = {folder for name in files for folder in folders_of(name)}
        for entry in self.handout.entries:
            among = folders if self._is_folder(entry) else files
            paths = [x for x in among if fit(x, entry) and not self._is_another_file(x, entry)]
            for path in sorted(paths, key=lambda each: (each.count("/"), each)):
                found = _candidate(Why.WORK, path, entry)
                is_starter = all(starmap(self._is_unchanged, found.files(files).items()))
                yield found._replace(why=Why.STARTER) if is_starter else found

    def _others(self, files: Files) -> Iterator[Candidate]:
        """What could be an entry under another name."""
        handout, own = self.handout, self.handout.without_copies(files)
        known = {basename(name) for name in handout.files}
        # A module that the starter imports is its helper, and not its replacement.
        helpers = {name for data in handout.starter.values() for name in imported_by(data)}
        for entry in handout.entries:
            if self._is_folder(entry):
                inner = {"/".join(x.split("/")[entry.count("/") + 1 :]) for x in handout.starter}
                inner = inner - {"__init__.py"} or {"__init__.py"}
                homes = {dirname(n) for n in own if basename(n) in inner}
                yield from (_candidate(Why.SAME_LANGUAGE, home, entry) for home in sorted(homes))
                continue
            for name in sorted(own):
                stem, suffix = splitext(basename(name))
                is_new = stem + suffix not in known and stem != "__init__" and stem not in helpers
                if is_new and suffix == splitext(entry)[1]:
                    yield _candidate(Why.SAME_LANGUAGE, name, entry)

    def _is_folder(self, entry: str) -> bool:
        return not all(matches(name, entry) for name in within(self.handout.starter, entry))

    def _is_another_file(self, path: str, entry: str) -> bool:
        """Whether it lies more as another of the handout's files does than as the entry does."""
        name, varies = basename(path), is_pattern(basename(entry))
        best = max((fit(path, each) for each in self._not_starters.get(name, ())), default=0)
        return best + varies > fit(path, entry) or (varies and name.startswith("__"))

    def _is_unchanged(self, name: str, data: bytes) -> bool:
        if (starter := self.handout.starter.get(name)) is None:
            return False
        if notebooks_in([name]):
            return cells_of(data) == cells_of(starter)
        return same_text(data, starter) or same_code(name, data, starter)

    def notebooks(self, files: Files) -> list[str]:
        given = [cells_of(self.handout.files[name]) for name in notebooks_in(self.handout.files)]
        return [x for x in notebooks_in(files) if cells_of(files[x]) not in given]

    def convert(self, submission: Submission, names: list[str]) -> None:
        if not notebooks_in(self.handout.entries):  # or they are candidates as they are
            convert_notebooks(submission, names)

    def is_work(self, code: bytes) -> bool:
        """Whether it defines or extends what the starter does, and is not the starter itself."""
        starters = [data for name, data in self.handout.starter.items() if name.endswith(".py")]
        is_like = not self.expected or not self.expected.isdisjoint(outline(code))
        return is_like and not any(same_code("a.py", code, x) for x in starters)

    @cached_property
    def expected(self) -> set[bytes]:
        """The names that a Python player defines or extends, as far as the handout shows them."""
        handout = self.handout
        names = set().union(*(outline(x) for n, x in handout.starter.items() if n.endswith(".py")))
        if names or any(handout.entries.values()) or not any(map(is_pattern, handout.entries)):
            return names
        sources = [data for name, data in handout.files.items() if name.endswith(".py")]
        return {name for data in sources for _, name, _ in _DEFINITION.findall(data) if name}


def choose_file(submission: Submission, search: ByClass | ByName, wanted: str) -> list[Candidate]:
    """The best candidates, which are equally good. Notebooks become scripts only if one is."""
    files, names = submission.files, search.notebooks(submission.files)
    best = _best(search.candidates(files, ()))
    is_settled = best and best[0].why <= (Why.CHOSEN if wanted else Why.WORK)
    if names and not is_settled:
        trial = Submission(dict(files), list(submission.repairs))
        search.convert(trial, names)
        then = _best(search.candidates(trial.files, trial.files.keys() - files.keys()))
        is_better = not best or (then and then[0].why < best[0].why)
        if is_better and any(each.files(trial.files) != each.files(files) for each in then):
            submission.become(trial)
            return then
    is_script = best and Why.CHOSEN < best[0].why < Why.STARTER
    if is_script and not wanted and (not best[0].entry or best[0].entry.endswith(".py")):
        note_passed_over(submission, names, search.is_work, best[0].path)
    return best


def _best(candidates: Iterator[Candidate]) -> list[Candidate]:
    found = list(dict.fromkeys(candidates))
    best = min((each.why for each in found), default=None)
    return [each for each in found if each.why == best]


def outline(source: bytes) -> set[bytes]:
    return {name for names in _DEFINITION.findall(source) for name in names if name}


def _stem(path: str) -> str:
    return basename(path).partition(".")[0].casefold()


def _candidate(why: Why, path: str, entry: str) -> Candidate:
    """Wherever the entry has a wildcard, the student's own name takes its place."""
    parts = [part for part in entry.split("/") if part != "**"]
    own = ["submitted"] * len(parts) + path.split("/")
    named = [own[n] if is_pattern(part) else part for n, part in enumerate(parts, -len(parts))]
    return Candidate(why, path, "/".join(filter(None, named)), entry)


def fit(path: str, place: str) -> int:
    """How many of its last parts are as those of a path or a pattern, in any letter case."""
    pairs = zip(path.casefold().split("/")[::-1], place.casefold().split("/")[::-1], strict=False)
    return len([*takewhile(lambda pair: pair[0] == pair[1] or fnmatchcase(*pair), pairs)])


def is_source(name: str) -> bool:
    return name.endswith((".py", ".java")) or bool(notebooks_in([name]))


def the_one(submission: Submission, handout: Handout, entry: Entry) -> Candidate:
    search = ByName(handout, entry.player)
    best = choose_file(submission, search, entry.player)
    files = submission.files
    if not best:
        has = listing((one_line(name, 60) for name in sorted(files)), 8)
        raise Unreadable(f"it has no {' or '.join(handout.entries)}, only {has}", Reason.NO_PLAYER)
    first = best[0]
    if first.why == Why.STARTER:
        unused = handout.without_copies(files).keys() - first.files(files).keys() - {first.path}
        has_more = any(x.endswith(".py") and files[x] for x in unused) or search.notebooks(files)
        code = Guess.STARTER if has_more else "only_starter"
        submission.repaired(code, "found that {file} is the starter, unchanged", file=first.entry)
    elif first.why != Why.CHOSEN and len(best) > 1:
        best = _Rivals(best, submission, search).narrowed(entry)
        if len(best) > 1:
            lack = "is the untouched starter" if any(search.named(files)) else "is missing"
            problem = f"{first.pattern} {lack}, and any of these could be meant"
            problem = "it has several versions" if first.why == Why.WORK else problem
            paths = listing(one_line(each.path, 60) for each in best)
            advice = ". Keep one, or give its path with `player:` in the league file"
            raise Unreadable(f"{problem}: {paths}", Reason.SEVERAL_PLAYERS, advice)
    if first.why == Why.WORK and not entry.player:
        # The starter may have been tried out, and then copied to a file of the student's name.
        theirs = {x for x in files if x.endswith(".py") and entry.is_named_in(basename(x))}
        own = best[0].files(files)
        for name in sorted(theirs - {best[0].path, *used_by(own, files)}):
            if files[name] not in own.values() and search.is_work(files[name]):
                submission.passed_over(best[0].path, name)
    return best[0]


@dataclass
class _Rivals:
    left: list[Candidate]
    submission: Submission
    search: ByName

    def narrowed(self, entry: Entry) -> list[Candidate]:
        """The game's first entry wins, then the path most like it, the content, and the top."""
        why, _, _, pattern = self.left[0]
        wanted = re.compile(rb"\bclass +%b\b" % re.escape(entry.player.encode()))
        self._keep(lambda each: entry.player and wanted.search(self._code(each)))
        if why != Why.WORK:
            return self._by_content(entry, [])
        in_other_languages = self._keep(lambda each: each.pattern == pattern)
        best_fit = max(fit(each.path, pattern) for each in self.left)
        elsewhere = self._keep(lambda each: fit(each.path, pattern) == best_fit)
        varies = is_pattern(basename(pattern))
        first, *rest = self._by_content(entry, in_other_languages) if varies else self.left
        self.left = [first, *(each for each in rest if self._code(each) != self._code(first))]
        rivals = self._keep(lambda each: each.path.count("/") == first.path.count("/"))
        # Without either, nothing shows what a player is like.
        if self.search.handout.starter or self.search.expected:
            rivals += filter(self._looks_right, elsewhere)
        for each in (x for x in rivals if self._code(x) != self._code(first)):
            self.submission.passed_over(first.path, each.path)
        return self.left

    def _by_content(self, entry: Entry, doubted: list[Candidate]) -> list[Candidate]:
        words = words_in({each.path: self._code(each) for each in self.left})
        doubted += [x for x in self._keep(self._looks_right) if not is_used(x.path, words)]
        pattern = self.left[0].pattern
        commands = self.search.handout.entries[pattern]
        if commands and is_pattern(pattern) and "{" not in commands:
            # The commands single out no file, so all those in a folder are one player.
            firsts = {dirname(each.path): each for each in reversed(self.left)}
            self._keep(lambda each: each == firsts[dirname(each.path)])
            doubted = [x for x in doubted if x.pattern != pattern or dirname(x.path) not in firsts]
        elif commands and pattern.endswith(".py"):  # a script that is imported is a helper
            doubted += self._keep(lambda each: not is_used(each.path, words))
        self._keep(lambda each: entry.is_named_in(basename(each.path)))
        if doubted and len(self.left) == 1:
            file, other = self.left[0].path, doubted[0].path
            self.submission.repaired(Guess.PICKED, file=file, other=other)
        return self.left

    def _keep(self, is_better: Callable[[Candidate], object]) -> list[Candidate]:
        """Keep the better ones, if there are any, and give the rest."""
        worse = {each: None for each in self.left if not is_better(each)}
        self.left = [each for each in self.left if each not in worse] or self.left
        return [] if self.left[0] in worse else list(worse)

    def _looks_right(self, each: Candidate) -> bool:
        code = self._code(each)
        if SOURCE.search(each.path):
            return bool(MAIN.search(code))
        # It may extend the handout's class through another of the student's.
        return self.search.is_work(code) or not self._players.isdisjoint(outline(code))

    @cached_property
    def _players(self) -> set[bytes]:
        found = (x for each in self.left for x in _DEFINITION.findall(self._code(each)))
        return {name for _, name, parent in found if parent in self.search.expected}

    def _code(self, each: Candidate) -> bytes:
        return b"\n".join(each.files(self.submission.files).values())
