"""From what was handed in to the files of one player. No code of the student's is run."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from cutcard.compat.shared_modules import is_the_teachers
from cutcard.core import Game
from cutcard.core.text import one_line, size
from cutcard.handout import overlay
from cutcard.hosting import HostedGame
from cutcard.intake import archives, tidy
from cutcard.intake.entry import Entry, Recipe
from cutcard.intake.files import MOST_SOURCE_BYTES, Files, Submission, Unreadable
from cutcard.intake.notebooks import convert_notebooks
from cutcard.intake.unpack import unpack

from .assignment import handout_of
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
                return self._holds_player(self._without_the_kit(files))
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
            return entry
        if not entry.command:
            self._choose_files(into)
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

    def _choose_files(self, submission: Submission) -> None:
        """The student's own work, or failing that a starter, which is then all there is to mark."""
        files = submission.files
        own = Submission(self._without_the_kit(files), list(submission.repairs))
        if own.files == files and not any(name.lower().endswith(".ipynb") for name in files):
            return  # as most do, and looking for players is slow
        for name in files.keys() - own.files.keys():
            own.note(f"left out {name}, which came with the kit", routine=True)
        if not self._holds_player(own.files):
            convert_notebooks(own)
        if self._holds_player(own.files) or self._is_for_others(own.files):
            submission.files, submission.repairs = own.files, own.repairs
            return
        untouched = [name for name in sorted(files) if self._is_starter(name, files[name])]
        if any(name.endswith(".py") for name in untouched):
            broken = [name for name in own.files if name.endswith((".py", ".java"))]
            # A changed starter that has lost its class must show its own error.
            is_changed = any(posixpath.basename(name) in starters(self.game) for name in broken)
            kept = [] if is_changed else [name for name in untouched if name.endswith(".py")][:1]
            submission.files = own.files | {name: files[name] for name in kept}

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


def content_of(files: Files) -> str:
    return digest_of({digest_of({"": data}): b"" for data in files.values()})


def too_large(files: Files) -> Unreadable | None:
    for name, data in files.items():
        if name.endswith((".py", ".java")) and len(data) > MOST_SOURCE_BYTES:
            limit = size(MOST_SOURCE_BYTES)
            return Unreadable(f"{one_line(name)} is past the limit of {limit} for a source file")
    return None
