"""Fingerprints of source code that survive small edits, and which of them are alike. No I/O.

A fingerprint is the set of a submission's runs of a few tokens, with every name made the same.
An edit changes only the runs that cross it.
"""

import bisect
import hashlib
import itertools
import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from pygments.token import Keyword, Name, Operator

from cutcard.programs.intake.files import Files
from cutcard.programs.intake.text import MOST_LEXED, has_lexer, lexed, meaningful

_RUN = 8  # tokens
_GIVEN_RUN = 7  # this many tokens in a row, names and all, show that code is the teacher's
_ANY_NAME = "\0"

# Two are alike if they share this many runs, and these parts of the smaller and of the larger.
_FEWEST_SHARED, _OF_SMALLER, _OF_LARGER = 40, 0.75, 0.5

# These keep the work for one submission from growing with the class.
_RAREST_USED = 40  # of its runs
_OWNERS_KEPT = 8  # of each run
_MOST_COMPARED = 8


class Print(NamedTuple):
    shape: str  # equal for sources that differ only in names, comments and layout
    own_tokens: int  # those that are not the teacher's
    runs: list[int]  # the hashes of the runs of its own


class _Token(NamedTuple):
    text: str
    erased: str
    is_code: bool  # a name or a keyword, unlike the numbers and commas of a table


class Given:
    """The code that everyone was given, which is no sign of copying."""

    def __init__(self, files: Files) -> None:
        self._runs: set[tuple[str, ...]] = set()
        for name in filter(has_lexer, files):
            for start in range(0, len(files[name]), MOST_LEXED):
                texts = [each.text for each in _tokens(name, files[name][start:])]
                self._runs.update(_runs_of(texts, _GIVEN_RUN))

    def print_of(self, files: Files) -> Print | None:
        """None where there is no source that can be read. Smaller files are read first."""
        room, shapes, own_tokens, runs = MOST_LEXED, [], 0, set()
        for name in sorted(filter(has_lexer, files), key=lambda n: (len(files[n]), files[n])):
            tokens = _tokens(name, files[name][:room])
            is_own = self._which_are_own(tokens)
            shapes.append([each.erased for each in tokens])
            own_tokens += sum(is_own)
            for at, run in enumerate(_runs_of(shapes[-1], _RUN)):
                # A table alone is no evidence: honest students take the same one from a book.
                has_code = any(each.is_code for each in tokens[at : at + _RUN])
                if has_code and 2 * sum(is_own[at : at + _RUN]) >= _RUN:
                    runs.add(zlib.crc32(" ".join(run).encode()))
            if (room := room - len(files[name])) < 0:  # so what was not read must count too
                shapes.append([hashlib.sha256(b"".join(sorted(files.values()))).hexdigest()])
                break
        shape = hashlib.sha256(json.dumps(sorted(filter(None, shapes))).encode()).hexdigest()
        return Print(shape, own_tokens, sorted(runs)) if shapes else None

    def _which_are_own(self, tokens: list[_Token]) -> list[bool]:
        is_own = [True] * len(tokens)
        for at, run in enumerate(_runs_of([each.text for each in tokens], _GIVEN_RUN)):
            if run in self._runs:
                is_own[at : at + _GIVEN_RUN] = [False] * _GIVEN_RUN
        return is_own


def alike(prints: Mapping[str, Print]) -> dict[str, set[str]]:
    """For each key, some others whose prints share most of their runs with its own."""
    frequency = Counter(itertools.chain.from_iterable(each.runs for each in prints.values()))
    owners: dict[int, list[str]] = defaultdict(list)
    found: dict[str, set[str]] = defaultdict(set)
    for key, each in prints.items():
        # The runs that few others have say the most about where to look.
        by_rarity = sorted(each.runs, key=frequency.__getitem__)
        first_shared = bisect.bisect_right(by_rarity, 1, key=frequency.__getitem__)
        likely: Counter[str] = Counter()
        for run in by_rarity[first_shared : first_shared + _RAREST_USED]:
            likely.update(owners[run])
            if len(owners[run]) < _OWNERS_KEPT:
                owners[run].append(key)
        mine = set(each.runs)
        for other, _ in likely.most_common(_MOST_COMPARED):
            smaller, larger = sorted([len(mine), len(prints[other].runs)])
            enough = max(_FEWEST_SHARED, _OF_SMALLER * smaller, _OF_LARGER * larger)
            if len(mine.intersection(prints[other].runs)) >= enough:
                found[key].add(other)
                found[other].add(key)
    return found


def _runs_of(texts: list[str], length: int) -> Iterator[tuple[str, ...]]:
    return zip(*(texts[start:] for start in range(length)), strict=False)


def _tokens(name: str, source: bytes) -> list[_Token]:
    """Strings and numbers stay, as they may hold the strategy. Round brackets are often layout."""
    tokens: list[_Token] = []
    for kind, text in meaningful(_without_imports(lexed(name, source))):
        if text in (")", "]", "}") and tokens and tokens[-1].text == ",":
            tokens.pop()
        if text not in ("(", ")", ";"):
            is_code = kind in Name or kind in Keyword or kind in Operator.Word
            tokens.append(_Token(text, _ANY_NAME if kind in Name else text, is_code))
    return tokens


def _without_imports(tokens: Iterator[tuple[Any, str]]) -> Iterator[tuple[Any, str]]:
    importing = False
    for kind, text in tokens:
        importing = importing or kind in Keyword.Namespace
        if not importing:
            yield kind, text
        elif "\n" in text or text == ";":
            importing = False
