"""Submissions that differ only in names, comments and layout."""

from __future__ import annotations

import difflib
import hashlib
import json
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Name, String

from cutcard.core import Game
from cutcard.core.text import listing
from cutcard.intake.files import Files
from cutcard.runtimes.assignment import handout_of
from cutcard.runtimes.snapshots import code_version, read_tree
from cutcard.runtimes.starters import starters
from cutcard.store.folder import SNAPSHOTS
from cutcard.store.records import EntrantRecord
from cutcard.store.store import Store

_LANGUAGES = {"py": "python", "java": "java", "js": "javascript", "mjs": "javascript", "sh": "bash"}
_LANGUAGES |= {"c": "c", "h": "c", "cc": "cpp", "cpp": "cpp", "rs": "rust", "go": "go"}

# This runs outside the sandbox, and a lexer's time can grow with the square of its input.
_MOST_LEXED = 48 * 1024

# Tokens that are not the starter's. Strangers may well write the same dozen, or with their own
# names the same few lines.
_FEWEST_IF_IDENTICAL = 20
_FEWEST_IF_RENAMED = 40


class _Print(NamedTuple):
    shape: str  # equal for sources that differ only in names, comments and layout
    own_tokens: int


def copies(entrants: Mapping[str, EntrantRecord], game: Game, store: Store) -> dict[str, str]:
    """A flag for each submission that is like one from outside its own team."""
    reader = _Reader(game, store)
    prints = {id_: reader.print_of(each) for id_, each in entrants.items() if each.readable}
    flags = {}
    for id_, (shape, own_tokens) in prints.items():
        mine = entrants[id_]
        others = [
            x for x in prints if x != id_ and not (mine.team and entrants[x].team == mine.team)
        ]
        same = [x for x in others if entrants[x].content == mine.content]
        alike = [x for x in others if prints[x].shape == shape and x not in same]
        said = []
        if same and own_tokens >= _FEWEST_IF_IDENTICAL:
            said.append(f"its files are identical to those of {listing(same)}")
        if alike and own_tokens >= _FEWEST_IF_RENAMED:
            said.append(f"its code is that of {listing(alike)}, but for names, comments and layout")
        if said:
            flags[id_] = ", and ".join(said)
    return flags


class _Reader:
    def __init__(self, game: Game, store: Store) -> None:
        self._store = store
        self._game = game
        handout = handout_of(game)
        given = starters(game) | (handout.starter if handout else {})
        self._starters = {
            n: _tokens(n, x) for n, x in given.items() if n.rpartition(".")[2] in _LANGUAGES
        }

    def print_of(self, entrant: EntrantRecord) -> _Print:
        """Kept with the results, so that an unchanged submission is not lexed again."""
        kept = self._store.history.fingerprint(code_version(), self._game.name, str(entrant.source))
        if not (found := kept.get()):
            files = read_tree(self._store.folder / SNAPSHOTS / str(entrant.source))
            kept.set(found := self._print(files) or (str(entrant.content), _FEWEST_IF_RENAMED))
        return _Print(*found)

    def _print(self, files: Files) -> _Print | None:
        """None where there is no source, or too much of it."""
        sources = {name: files[name] for name in files if name.rpartition(".")[2] in _LANGUAGES}
        if not 0 < sum(map(len, sources.values())) <= _MOST_LEXED:
            return None
        lexed = sorted(filter(None, (_tokens(name, data) for name, data in sources.items())))
        shape = hashlib.sha256(json.dumps(lexed).encode()).hexdigest()
        return _Print(shape, sum(map(self._own_tokens, lexed)))

    def _own_tokens(self, tokens: list[str]) -> int:
        longest = max(map(len, self._starters.values()), default=0)
        if len(tokens) > longest + _FEWEST_IF_RENAMED:
            return len(tokens) - longest
        shared = 0
        for starter in self._starters.values():
            runs = difflib.SequenceMatcher(
                None, tokens, starter, autojunk=False
            ).get_matching_blocks()
            shared = max(shared, sum(run.size for run in runs if run.size >= 4))
        return len(tokens) - shared


def _tokens(name: str, source: bytes) -> list[str]:
    lexer = get_lexer_by_name(_LANGUAGES[name.rpartition(".")[2]])
    lexed = lexer.get_tokens(source.decode(errors="replace"))
    return list(_without_names([each for each in lexed if each[1].strip()]))


def _without_names(lexed: list[tuple[Any, str]]) -> Iterator[str]:
    """Strings and numbers stay, as they may hold the strategy; but not what it calls itself."""
    naming, before = False, ["", ""]
    for kind, text in lexed:
        naming = kind in String and (naming or before == ["name", "="])
        if kind not in Comment and kind not in String.Doc and not naming:
            yield "name" if kind in Name else text
        before = [before[1], text]
