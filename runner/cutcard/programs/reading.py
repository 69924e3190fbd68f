"""From what was handed in to the files of one player. No code of the student's is run."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from glob import escape

from cutcard.core import Game
from cutcard.core.paths import is_pattern
from cutcard.core.text import one_line, size
from cutcard.sandbox.imports import imported_by

from . import overlay
from .choice import ByClass, ByName, Why, choose_file, is_source
from .entry import Entry, Recipe
from .game_files import handout_of, starters
from .handout import within
from .intake import archives, notebooks
from .intake.files import MOST_SOURCE_BYTES, Files, Guess, Submission, Unreadable
from .intake.unpack import remove_wrappers, unpack
from .mentions import SOURCE
from .overlay import give_way
from .runtime import Runtime
from .snapshots import digest_of


class SubmissionReader:
    def __init__(
        self, game: Game, runtimes: Iterable[Runtime], for_others: Recipe, password: str | None
    ) -> None:
        self._game, self._runtimes = game, list(runtimes)
        self._for_others, self._password = for_others, password
        self._handout, self._starters = handout_of(game), starters(game)
        self._suffixes = tuple(suffix for runtime in self._runtimes for suffix in runtime.suffixes)

    def read(self, entry: Entry, into: Submission) -> Entry:
        """Unpack and repair it. Gives the entry, with the league's `command` if it needs that."""
        try:
            unpack(entry.items(), into, self._password, partial(self._is_enough, entry))
        except (PermissionError, FileNotFoundError) as error:
            raise Unreadable(f"it cannot be read: {error.strerror}") from None
        if not entry.command and self._is_for_entry(into.files):
            into.files = {n: x for n, x in into.files.items() if not self._is_starter(n, x)}
            overlay.lay_over(into, self._handout, entry)
            self._convert_scripts(into)
            if "." in entry.player:  # a path, which must show in the record if no file was renamed
                entry = replace(entry, player=into.file if is_pattern(into.entry) else "")
            is_known = any(name.endswith(self._suffixes) for name in into.files)
            return entry if is_known else replace(entry, **self._for_others._asdict())
        if not entry.command:
            self._keep_own_work(entry, into)
            self._convert_scripts(into)
            if self._is_for_others(into.files):
                entry = replace(entry, **self._for_others._asdict())
        remove_wrappers(into, entry.command + entry.build)
        give_way(into, self._handout, into.files)
        return entry

    def _is_enough(self, entry: Entry, files: Files) -> bool:
        """Whether there is a player, so that no further archive need be opened."""
        if self._has_entry(files):
            return True
        if entry.command:
            is_named = not files.keys().isdisjoint(entry.command)
            return is_named or not all(archives.SUFFIX.search(name) for name in files)
        search = ByClass(entry, self._starters, self._players_in)
        found = search.candidates(self._without_the_kit(files), ())
        return bool(too_large(files)) or any(each.why != Why.STARTER for each in found)

    def _has_entry(self, files: Files) -> bool:
        return any(each.why == Why.WORK for each in ByName(self._handout, "").named(files))

    def _is_for_entry(self, files: Files) -> bool:
        """Work in another language needs no entry, where the game takes any language."""
        if not self._handout.entries or self._has_entry(files):
            return bool(self._handout.entries)
        own, names = self._without_the_kit(files), [*self._handout.starter, *self._handout.entries]
        others = [r for r in self._runtimes if not any(x.endswith(r.suffixes) for x in names)]
        return not (any(r.players_in(own, self._game) for r in others) or self._is_for_others(own))

    def _keep_own_work(self, entry: Entry, submission: Submission) -> None:
        """Or failing that a starter, which is then all there is to mark."""
        files, search = submission.files, ByClass(entry, self._starters, self._players_in)
        if (len(files) == 1 and not search.notebooks(files)) or too_large(files):
            return  # one file is usual, and looking for players is slow
        own = Submission(self._without_the_kit(files), list(submission.repairs))
        for name in sorted(files.keys() - own.files.keys()):
            own.tidied("from_the_kit", "left out {file}, which came with the kit", file=name)
        best = choose_file(own, search, entry.player)
        why, blank = best[0].why if best else None, search.blank_starters(own.files)
        work = {name: data for name, data in own.files.items() if name not in blank}
        is_work = why == Why.WORK or (why == Why.OWN_ID and best[0].path not in files)  # a notebook
        if is_work or (why in (None, Why.STARTER) and self._is_for_others(work)):
            own.files = work
            for name in blank:
                wording = "left out {file}, whose code is the starter's"
                own.repaired("blank_starter", wording, file=name)
        elif why in (None, Why.STARTER):
            self._fall_back_on_starter(submission, own if why else None, work, search)
            return
        submission.become(own)

    def _fall_back_on_starter(
        self, submission: Submission, commented: Submission | None, work: Files, search: ByClass
    ) -> None:
        files, others = submission.files, sorted(filter(is_source, work))
        untouched = [n for n in files if n.endswith(".py") and self._is_starter(n, files[n])]
        if commented:
            submission.become(commented)
        elif untouched:
            # A changed starter that has lost its class must show its own error.
            is_broken = any(posixpath.basename(name) in self._starters for name in others)
            submission.files = work
            search.convert(submission, search.notebooks(work))
            submission.files |= {} if is_broken else {min(untouched): files[min(untouched)]}
        if others and self._players_in(submission.files):
            wording = "took the unchanged starter, since there is no player in {files:5}"
            submission.repaired(Guess.STARTER, wording, files=others[:6])

    def _convert_scripts(self, submission: Submission) -> None:
        """Those that were saved from notebooks, if they will be loaded."""
        scripts = {name: data for name, data in submission.files.items() if name.endswith(".py")}
        saved = [name for name in scripts if notebooks.is_saved_from_a_notebook(scripts[name])]
        if saved and not too_large(scripts):
            wanted = {name for data in scripts.values() for name in imported_by(data)}
            wanted |= {*self._players_in(scripts).values(), *within(saved, escape(submission.file))}
            loaded = [name for name in saved if {name, *name[:-3].split("/")} & wanted]
            notebooks.convert_scripts(submission, loaded)

    def _without_the_kit(self, files: Files) -> Files:
        gone = {name for name, data in files.items() if self._is_starter(name, data)}
        kept = self._handout.without_copies({n: x for n, x in files.items() if n not in gone})
        # A starter's class files go with it.
        compiled = _java_stems(gone) - _java_stems(kept)
        classes = [name for name in kept if name.endswith(".class")]
        gone = {x for x in classes if re.split(r"[$.]", posixpath.basename(x))[0] in compiled}
        return {name: data for name, data in kept.items() if name not in gone}

    def _is_starter(self, name: str, data: bytes) -> bool:
        if not name.endswith((".py", ".java")) or len(data) > 2**16:
            return False
        return data.split() in [each.split() for each in self._starters.values()]

    def _players_in(self, files: Files) -> dict[str, str]:
        found = (runtime.players_in(files, self._game) for runtime in self._runtimes)
        return {} if too_large(files) else {n: x for each in found for n, x in each.items()}

    def _is_for_others(self, files: Files) -> bool:
        """Python or Java with no player is better told so than given to another compiler."""
        if not self._for_others.command or too_large(files) or self._players_in(files):
            return False
        words = {word.removeprefix("./") for words in self._for_others for word in words}
        others = (name for name in files if not name.endswith(".java"))
        if any(map(SOURCE.search, others)) or not words.isdisjoint(map(posixpath.basename, files)):
            return True
        is_kit = any(posixpath.basename(name) == "practice.yaml" for name in files)
        is_known = any(name.endswith(self._suffixes) for name in files)
        return bool(files) and not is_kit and not is_known


def _java_stems(names: Iterable[str]) -> set[str]:
    return {posixpath.basename(name)[:-5] for name in names if name.endswith(".java")}


def content_of(files: Files) -> str:
    return digest_of({digest_of({"": data}): b"" for data in files.values()})


def too_large(files: Files) -> Unreadable | None:
    for name, data in files.items():
        if name.endswith((".py", ".java")) and len(data) > MOST_SOURCE_BYTES:
            limit = size(MOST_SOURCE_BYTES)
            return Unreadable(f"{one_line(name)} is past the limit of {limit} for a source file")
    return None
