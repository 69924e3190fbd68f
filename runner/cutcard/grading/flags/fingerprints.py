"""Fingerprints of source code that survive small edits, and which of them are alike. No I/O.

A file's fingerprint is the set of its runs of a few tokens, with every name made the same. An
edit changes only the runs that cross it.
"""

import bisect
import hashlib
import itertools
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from cutcard.programs.intake.files import Files
from cutcard.programs.intake.text import MOST_LEXED, has_lexer

from .erasing import Token, tokens_of

_RUN = 8  # tokens
_GIVEN_RUN = 7  # this many tokens in a row, names and all, show that code is the teacher's

# Files are alike if they share this many runs, and these parts of the smaller and of each.
_FEWEST_SHARED, _OF_SMALLER, _OF_EACH = 40, 0.75, 0.5

# These keep the work for one submission from growing with the class.
_RAREST_USED = 40  # of its runs
_OWNERS_KEPT = 8  # of each run
_MOST_COMPARED = 8

Runs = Mapping[str, set[int]]  # of one submission, by file


class Print(NamedTuple):
    """Of one file."""

    shape: str  # equal for sources that differ only in names, comments and layout
    own_tokens: int  # those that are not the teacher's
    lines: list[list[int]]  # for each, the hashes of the runs of its own that centre on it

    @property
    def runs(self) -> set[int]:
        return {run for line in self.lines for run in line}


class Given:
    """The code that everyone was given, which is no sign of copying."""

    def __init__(self, files: Files) -> None:
        self._runs: set[tuple[str, ...]] = set()
        for name in filter(has_lexer, files):
            for start in range(0, len(files[name]), MOST_LEXED):
                texts = [each.text for each in tokens_of(name, files[name][start:])]
                self._runs.update(_runs_of(texts, _GIVEN_RUN))

    def print_of(self, name: str, source: bytes, room: int = MOST_LEXED) -> Print:
        """Only the first `room` bytes are read, but the rest count towards its shape."""
        tokens = tokens_of(name, source[:room])
        erased, is_own = [each.erased for each in tokens], self._which_are_own(tokens)
        lines: list[list[int]] = [[] for _ in range(max([0, *(x.line + 1 for x in tokens)]))]
        for at, run in enumerate(_runs_of(erased, _RUN)):
            # A table alone is no evidence: honest students take the same one from a book.
            has_code = any(each.is_code for each in tokens[at : at + _RUN])
            if has_code and 2 * sum(is_own[at : at + _RUN]) >= _RUN:
                lines[tokens[at + _RUN // 2].line].append(zlib.crc32(" ".join(run).encode()))
        shape = hashlib.sha256(" ".join(erased).encode() + source[room:]).hexdigest()
        return Print(shape, sum(is_own), lines)

    def _which_are_own(self, tokens: list[Token]) -> list[bool]:
        is_own = [True] * len(tokens)
        for at, run in enumerate(_runs_of([each.text for each in tokens], _GIVEN_RUN)):
            if run in self._runs:
                is_own[at : at + _GIVEN_RUN] = [False] * _GIVEN_RUN
        return is_own


def alike(submissions: Mapping[str, Runs]) -> dict[str, set[str]]:
    """For each key, some others that have files which are like its own."""
    all_runs = {key: set().union(*files.values()) for key, files in submissions.items()}
    frequency = Counter(itertools.chain.from_iterable(all_runs.values()))
    owners: dict[int, list[str]] = defaultdict(list)
    found: dict[str, set[str]] = defaultdict(set)
    for key, runs in all_runs.items():
        # The runs that few others have say the most about where to look.
        by_rarity = sorted(sorted(runs), key=frequency.__getitem__)
        first_shared = bisect.bisect_right(by_rarity, 1, key=frequency.__getitem__)
        likely: Counter[str] = Counter()
        for run in by_rarity[first_shared : first_shared + _RAREST_USED]:
            likely.update(owners[run])
            if len(owners[run]) < _OWNERS_KEPT:
                owners[run].append(key)
        for other, _ in likely.most_common(_MOST_COMPARED):
            if _are_alike(submissions[key], submissions[other]):
                found[key].add(other)
                found[other].add(key)
    return found


def mostly_in(files: Runs, others: Runs) -> Runs:
    """The files that are mostly found among the others, however those have been split."""
    theirs = set().union(*others.values())
    return {n: x for n, x in files.items() if x and len(x & theirs) >= _OF_EACH * len(x)}


def _are_alike(one: Runs, other: Runs) -> bool:
    mine, theirs = (set().union(*mostly_in(a, b).values()) for a, b in [(one, other), (other, one)])
    return len(mine & theirs) >= max(_FEWEST_SHARED, _OF_SMALLER * min(len(mine), len(theirs)))


def _runs_of(texts: list[str], length: int) -> Iterator[tuple[str, ...]]:
    return zip(*(texts[start:] for start in range(length)), strict=False)
