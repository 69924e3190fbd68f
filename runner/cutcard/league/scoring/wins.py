"""The scorings that count who beat whom, and ignore by how much."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from cutcard.core import Game
from cutcard.store.store import SeatRow

from . import bradley_terry
from .scoring import Estimates, Ledger, Match, Scoring
from .statistics import Estimate, Samples

_Z = 1.96
_ELO = 400 / math.log(10)  # for each unit of log odds
_BATCHES = 30


def result(one: SeatRow, other: SeatRow) -> float:
    """1 if the first beat the second, 0.5 for a draw, and 0 for a loss."""
    first, second = _merit(one), _merit(other)
    return 0.5 if first == second else float(first > second)


def _merit(seat: SeatRow) -> tuple[float, float]:
    """A key to compare seats by. An expelled seat loses to any that lasted longer."""
    return (seat.fault.move, 0.0) if seat.fault else (math.inf, round(seat.score, 9))


def pairs(match: Match) -> Iterator[tuple[SeatRow, SeatRow]]:
    """Each two seats, both ways round. Copies of one filler never meet, nor two who go unpaid."""
    for one, other in itertools.permutations(match, 2):
        if one.player != other.player and (one.paid, other.paid) != (False, False):
            yield one, other


class Record(NamedTuple):
    wins: int
    draws: int
    losses: int


class Meetings:
    def __init__(self) -> None:
        self._results: dict[str, dict[str, Counter[float]]] = defaultdict(dict)

    def add(self, match: Match) -> None:
        for one, other in pairs(match):
            results = self._results[one.player].setdefault(other.player, Counter())
            results[result(one, other)] += one.paid is not False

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


class Wins(Scoring):
    name = "wins"
    pairwise = True
    bounds = (0.0, 1.0)
    digits = 3

    def unit(self, points: str) -> str:
        return "wins a meeting"

    def meaning(self, points: str) -> str:
        return "the share of its rivals that it beat, with a draw as half"

    def objection(self, game: Game, seats: int) -> str | None:
        return "with one seat there is nobody to beat" if seats < 2 else None

    def values(self, match: Match) -> Iterable[float]:
        # A seat draws with itself, hence the half.
        return [(sum(result(one, x) for x in match) - 0.5) / (len(match) - 1) for one in match]

    def estimate(self, samples: Samples) -> Estimate:
        return never_certain(samples.estimate())


class WinsAgainst(Wins):
    """What the `win_rate` test marks."""

    @dataclass(frozen=True)
    class Keys:
        opponent: str

    def results(self, match: Match) -> Iterable[tuple[SeatRow, float]]:
        rival = self.keys.opponent
        return [(one, result(one, other)) for one, other in pairs(match) if other.player == rival]


def never_certain(share: Estimate) -> Estimate:
    """Give a share a minimum error, so that a few straight wins do not look certain.

    A perfect record gets about the width of Wilson's interval.
    """
    least = max(share.mean, 1 - share.mean) * _Z / (share.deals + _Z**2)
    return replace(share, unseen=math.sqrt(max(least**2 - share.standard_error**2, 0)))


class Rating(Wins):
    name = "rating"
    fit_for_marks = False
    bounds = Scoring.bounds
    digits = 0

    def unit(self, points: str) -> str:
        return "Elo"

    def meaning(self, points: str) -> str:
        return "a rating on the Elo scale, where 0 is average and 400 more means odds of 10 to 1"

    def ledger(self) -> Ledger:
        return Ratings(self)


class Ratings(Ledger):
    """Fits ratings. Each deal's share of the error is costly to find, so deals go in batches."""

    def __init__(self, scoring: Scoring, evenly: bool = False) -> None:
        super().__init__(scoring)
        self._evenly = evenly
        self._meetings = Meetings()
        self._batch_of: dict[int, int] = {}
        self._deals: dict[str, set[int]] = defaultdict(set)
        self._batches: dict[int, Counter[tuple[str, str, float]]] = defaultdict(Counter)

    def add(self, match: Match) -> None:
        self._meetings.add(match)
        batch = self._batch_of.setdefault(match[0].sample, len(self._batch_of) % _BATCHES)
        for one, other in pairs(match):
            self._deals[one.player].add(one.sample)
            self._batches[batch][one.player, other.player, result(one, other)] += 1

    def estimates(self, players: Iterable[str], ranked: Collection[str] = ()) -> Estimates:
        found = dict.fromkeys(players, Samples().estimate())
        fit = bradley_terry.Fit(list(self._batches.values()), self._evenly)
        shifts = [fit.shift(batch) for batch in self._batches.values()]
        for group in self._meetings.groups():
            centre = sorted(group.intersection(ranked) or group)

            def centred(values: dict[str, float], centre: list[str] = centre) -> dict[str, float]:
                mean = math.fsum(values[each] for each in centre) / len(centre)
                return {id_: _ELO * (value - mean) for id_, value in values.items()}

            ratings, errors = centred(fit.strengths), [centred(each) for each in shifts]
            for id_ in group:
                deals = min(len(self._deals[id_]), _BATCHES)
                scale = math.sqrt(deals / max(deals - 1, 1))
                shares = {batch: scale * each[id_] for batch, each in enumerate(errors)}
                found[id_] = Estimate(ratings[id_], shares, deals, _ELO * fit.one_upset(id_))
        return found
