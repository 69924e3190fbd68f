"""From what was handed in to the files of one player. No code of the student's is run."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from cutcard.compat.shared_modules import is_the_teachers
from cutcard.core import Game
from cutcard.core.text import listing, one_line, size
from cutcard.match.hosted.game import HostedGame
from cutcard.sandbox.imports import imported_by
from cutcard.sdk._loader import holds_id

from . import overlay
from .entry import Entry, Recipe
from .game_files import handout_of
from .intake import archives, notebooks, tidy
from .intake.files import MOST_SOURCE_BYTES, Files, Guess, Submission, Unreadable
from .intake.tokens import same_code
from .intake.unpack import unpack
from .runtime import Runtime
from .snapshots import digest_of
from .starters import starters

_OTHER_SOURCE = re.compile(r"\.(c|cc|cpp|js|mjs|rs|go|sh|hs|ml|rb|pl|cs|kt|scala|rkt|lisp|jl)$")


@dataclass(frozen=True)
class Reader:
    game: Game
    runtimes: Iterable[Runtime]
    for_others: Recipe
    password: str | None

    def read(self, entry: Entry, into: Submission) -> Entry:
        """Unpack and repair it. Gives the entry, with the league's `command` if it needs that."""
        handout = handout_of(self.game)

        def is_enough(files: Files) -> bool:
            if handout and overlay.holds_entry(files, handout):
                return True
            if isinstance(self.game, HostedGame) and not entry.command:
                return False
            if not entry.command:
                return self._holds_player(self._without_starters(self._without_the_kit(files)))
            named = not files.keys().isdisjoint(entry.command)
            return named or not all(archives.SUFFIX.search(name) for name in files)

        try:
            unpack(entry.items(), into, self.password, is_enough)
        except (PermissionError, FileNotFoundError) as error:
            raise Unreadable(f"it cannot be read: {error.strerror}") from None
        if handout and handout.entries and not entry.command and self._is_for_entry(into.files):
            into.files = {n: x for n, x in into.files.items() if not self._is_starter(n, x)}
            overlay.lay_over(into, handout, entry.player)
            entry = replace(entry, player="" if "." in entry.player else entry.player)
            is_known = any(name.endswith(self._suffixes) for name in into.files)
            if not is_known and not isinstance(self.game, HostedGame):
                entry = replace(entry, **self.for_others._asdict())
            self._convert_scripts(into)
            return entry
        if not entry.command:
            self._choose_files(entry, into)
            self._convert_scripts(into)
            if self._is_for_others(into.files):
                entry = replace(entry, **self.for_others._asdict())
        tidy.remove_wrappers(into, entry.command + entry.build)
        if handout:
            overlay.give_way(into, handout)
        return entry

    def _is_for_entry(self, files: Files) -> bool:
        """Work in another language needs no entry, where the game takes any language."""
        handout, own = handout_of(self.game), self._without_the_kit(files)
        assert handout
        if isinstance(self.game, HostedGame) or overlay.holds_entry(files, handout):
            return True
        starters = [*handout.starter, *handout.entries]
        others = [r for r in self.runtimes if not any(x.endswith(r.suffixes) for x in starters)]
        return not (any(r.players_in(own, self.game) for r in others) or self._is_for_others(own))

    @property
    def _suffixes(self) -> tuple[str, ...]:
        return tuple(suffix for runtime in self.runtimes for suffix in runtime.suffixes)

    def _choose_files(self, entry: Entry, submission: Submission) -> None:
        """The student's own work, or failing that a starter, which is then all there is to mark."""
        files = submission.files
        if len(files) == 1 and not notebooks.notebooks_in(files):
            return  # as most do, and looking for players is slow
        own = Submission(self._without_the_kit(files), list(submission.repairs))
        for name in sorted(files.keys() - own.files.keys()):
            own.note(f"left out {name}, which came with the kit", routine=True)
        work = self._work_in(own, entry)
        if work is own and own.files == files:
            return
        if self._holds_player(work.files) or self._is_for_others(work.files):
            submission.files, submission.repairs = work.files, work.repairs
            return
        others = [name for name in sorted(work.files) if self._is_source(name)]
        if self._holds_player(own.files):  # a starter with new comments
            submission.files, submission.repairs = own.files, own.repairs
        elif untouched := [
            n for n in sorted(files) if self._is_starter(n, files[n]) and n.endswith(".py")
        ]:
            # A changed starter that has lost its class must show its own error.
            if any(posixpath.basename(name) in starters(self.game) for name in others):
                submission.files = work.files
                return
            submission.files = work.files | {untouched[0]: files[untouched[0]]}
        if others and self._holds_player(submission.files):
            note = f"took the unchanged starter, since there is no player in {listing(others, 5)}"
            submission.note(note, guess=Guess.STARTER)

    def _work_in(self, own: Submission, entry: Entry) -> Submission:
        """Its scripts, or failing those its notebooks, less any starter with new comments."""
        scripts = self._without_starters(own.files)
        names = notebooks.notebooks_in(scripts)
        if scripts == own.files and not names:
            return own
        # A starter can stay where it cannot be chosen, and then match ids stay too.
        is_named = any(holds_id(name, id_) for name in self._players(scripts) for id_ in entry.ids)
        wanted = {entry.player, *entry.player.replace(",", " ").split()}  # one for each role
        is_settled = bool(wanted & self._players(own.files)) if entry.player else is_named
        work = Submission(dict(own.files if is_settled else scripts), list(own.repairs))
        if is_settled or (not entry.player and self._holds_player(scripts)):
            if not entry.player:
                notebooks.note_passed_over(work, names, self._is_own_player)
        else:
            notebooks.convert_notebooks(work, names, self._holds_player)
            if self._holds_player(without := self._without_starters(work.files)):
                work.files = without
        for name in sorted(own.files.keys() - scripts.keys() - work.files.keys()):
            work.note(f"left out {name}, whose code is the starter's")
        return work

    def _convert_scripts(self, submission: Submission) -> None:
        """Only those that will be loaded. Changing another would change match ids for nothing."""
        scripts = {name: data for name, data in submission.files.items() if name.endswith(".py")}
        saved = [name for name in scripts if notebooks.is_saved_from_a_notebook(scripts[name])]
        if saved and not too_large(scripts):
            handout, wanted = handout_of(self.game), self._players(scripts) | _imports(scripts)
            loaded = [
                name
                for name in saved
                if {name, *name[:-3].split("/")} & wanted or (handout and handout.is_entry(name))
            ]
            notebooks.convert_scripts(submission, loaded)

    def _without_starters(self, files: Files) -> Files:
        """Without those that differ from a starter only in comments, unless they are imported."""
        blank = {
            name
            for name, data in files.items()
            for starter, code in starters(self.game).items()
            if name.endswith(posixpath.splitext(starter)[1]) and same_code(name, data, code)
        }
        if not blank:
            return files
        rest = b"\n".join(files[name] for name in files.keys() - blank if self._is_source(name))
        stems = {name: posixpath.basename(name).partition(".")[0].encode() for name in blank}
        used = set(re.findall(rb"\b(?:from|import|extends) +(?:\w+\.)*+(\w+)", rest))
        return {n: data for n, data in files.items() if n not in blank or stems[n] in used}

    def _without_the_kit(self, files: Files) -> Files:
        if handout := handout_of(self.game):
            files = overlay.without_copies(files, handout)
        gone = {
            name
            for name in files
            if self._is_starter(name, files[name]) or is_the_teachers(self.game, name, files[name])
        }
        sources = [posixpath.basename(name) for name in files.keys() - gone]
        compiled = {posixpath.basename(name)[:-5] for name in gone if name.endswith(".java")}
        compiled -= {name[:-5] for name in sources if name.endswith(".java")}
        gone |= {
            n
            for n in files
            if n.endswith(".class") and re.split(r"[$.]", posixpath.basename(n))[0] in compiled
        }
        return {name: data for name, data in files.items() if name not in gone}

    def _is_starter(self, name: str, data: bytes) -> bool:
        if not name.endswith((".py", ".java")) or len(data) > 2**16:
            return False
        return data.split() in [each.split() for each in starters(self.game).values()]

    def _holds_player(self, files: Files) -> bool:
        return bool(too_large(files)) or any(r.players_in(files, self.game) for r in self.runtimes)

    def _is_own_player(self, code: bytes) -> bool:
        return self._holds_player(self._without_starters({"cells.py": code}))

    def _players(self, files: Files) -> set[str]:
        """The names of the classes, and of their files."""
        found = (runtime.players_in(files, self.game) for runtime in self.runtimes)
        return set() if too_large(files) else {x for each in found for x in (*each, *each.values())}

    def _is_source(self, name: str) -> bool:
        return name.endswith((".py", ".java")) or bool(notebooks.notebooks_in([name]))

    def _is_for_others(self, files: Files) -> bool:
        """Python or Java with no player is better told so than given to another compiler."""
        if not self.for_others.command or self._holds_player(files):
            return False
        words = {word.removeprefix("./") for words in self.for_others for word in words}
        if any(_OTHER_SOURCE.search(name) or posixpath.basename(name) in words for name in files):
            return True
        is_kit = any(posixpath.basename(name) == "practice.yaml" for name in files)
        return (
            bool(files) and not is_kit and not any(name.endswith(self._suffixes) for name in files)
        )


def _imports(scripts: Files) -> set[str]:
    return {name for data in scripts.values() for name in imported_by(data)}


def content_of(files: Files) -> str:
    return digest_of({digest_of({"": data}): b"" for data in files.values()})


def too_large(files: Files) -> Unreadable | None:
    for name, data in files.items():
        if name.endswith((".py", ".java")) and len(data) > MOST_SOURCE_BYTES:
            limit = size(MOST_SOURCE_BYTES)
            return Unreadable(f"{one_line(name)} is past the limit of {limit} for a source file")
    return None
