"""Who beat whom."""

from __future__ import annotations

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cutcard.store.store import SeatRow

from .scoring import Match


def result(one: SeatRow, other: SeatRow) -> float:
    """1 if the first beat the second, 0.5 for a draw, and 0 for a loss."""
    first, second = _merit(one), _merit(other)
    return 0.5 if first == second else float(first > second)


def _merit(seat: SeatRow) -> tuple[float, float]:
    """A key to compare seats by. An expelled seat loses to any that lasted longer."""
    return (seat.fault.move, 0.0) if seat.fault else (math.inf, round(seat.score, 9))


def pairs(match: Match) -> Iterator[tuple[SeatRow, SeatRow]]:
    """Each two seats, both ways round. Copies of one filler do not meet each other."""
    return (pair for pair in itertools.permutations(match, 2) if pair[0].player != pair[1].player)


class Record(NamedTuple):
    wins: int
    draws: int
    losses: int


class Meetings:
    def __init__(self) -> None:
        self._results: dict[str, dict[str, Counter[float]]] = defaultdict(dict)

    def add(self, match: Match) -> None:
        for one, other in pairs(match):
            self._results[one.player].setdefault(other.player, Counter())[result(one, other)] += 1

    def rivals(self, player: str) -> list[str]:
        return list(self._results[player])

    def record(self, player: str, rivals: Iterable[str]) -> Record:
        counts = [self._results[player].get(rival, Counter()) for rival in rivals]
        return Record(*(sum(each[outcome] for each in counts) for outcome in (1, 0.5, 0)))

    def groups(self) -> list[set[str]]:
        """The sets of players that are linked by matches, however indirectly, largest first."""
        groups: list[set[str]] = []
        left = {player for player, rivals in self._results.items() if rivals}
        while left:
            group = [min(left)]
            left.remove(group[0])
            for player in group:  # which grows meanwhile
                group += (found := left.intersection(self._results[player]))
                left -= found
            groups.append(set(group))
        return sorted(groups, key=len, reverse=True)
