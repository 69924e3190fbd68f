"""The scorings that come with cutcard, through the same hook as a plugin's, and a stored league's.

A stored one from a plugin is confined, unless this process trusts that.
"""

import itertools
import math
import sys
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from cutcard.core import Game, hookimpl
from cutcard.core.text import one_line
from cutcard.league.confined import Confined
from cutcard.match.kinds import kind_of
from cutcard.match.spec import Terms
from cutcard.plugins import Registry, pick
from cutcard.store.records import LeagueRecord
from cutcard.store.store import SeatRow

from . import bradley_terry
from .scoring import Estimate, Estimates, Ledger, Match, Samples, Scoring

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
    _unit = "wins a meeting"
    _meaning = "the share of its rivals that it beat, with a draw as half"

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
    _unit = "Elo"
    _meaning = "a rating on the Elo scale, where 0 is average and 400 more means odds of 10 to 1"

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


class Raw(Scoring):
    name = "chips"
    in_points = True

    def values(self, match: Match) -> Iterable[float]:
        return [seat.score for seat in match]


class LuckAdjusted(Scoring):
    name = "luck_adjusted"
    needs_luck = True
    in_points = True
    _meaning = "the mean of {points} a match, less luck"

    def objection(self, game: Game, seats: int) -> str | None:
        return kind_of(game).why_no_luck()

    def values(self, match: Match) -> Iterable[float]:
        return [seat.score - (seat.luck or 0.0) for seat in match]


class PerBet(Scoring):
    name = "per_bet"
    needs_luck = True
    digits = 4
    _unit = "bets a round"
    _meaning = "the mean of what a round won, less luck, divided by that round's first bet"

    def objection(self, game: Game, seats: int) -> str | None:
        return f"{game.name} does not report its stakes" if game.missed_round is None else None

    def can_read(self, match: Match) -> bool:
        return match[0].stakes is not None

    def values(self, match: Match) -> Iterable[float]:
        return [seat.stakes.per_bet for seat in match if seat.stakes]


class StagePoints(Scoring):
    """What a Swiss contest's standings show. No league file names it."""

    name = "stages"
    bounds = (0.0, 1.0)
    digits = 3
    _unit = "points a stage"
    _meaning = "the mean over the stages of the share of its table that it outscored; a bye gives 1"


@hookimpl
def cutcard_scorings() -> list[Scoring]:
    return [Raw(), LuckAdjusted(), PerBet(), Wins(), Rating()]


def scorings_in(registry: Registry) -> dict[str, Scoring]:
    return registry.collect("cutcard_scorings", [sys.modules[__name__]])


def scoring_of(league: LeagueRecord) -> Scoring:
    registry = Registry.loaded.get(league.terms.plugins) or Registry()
    if league.scoring in scorings_in(registry) or not league.terms.plugins:
        return _chosen(league, registry)
    return _ConfinedScoring(league)


def _chosen(league: LeagueRecord, registry: Registry) -> Scoring:
    scoring: Scoring = pick(league.scoring, scorings_in(registry), "scoring")
    return scoring.with_keys(league.scoring_keys)


class _Traits(NamedTuple):
    needs_luck: bool
    in_points: bool
    pairwise: bool
    bounds: tuple[float, float]
    digits: int


class _ConfinedScoring(Scoring):
    def __init__(self, league: LeagueRecord) -> None:
        self.name, self.keys = league.scoring, league.scoring_keys
        self.plugin = Confined(partial(_load, league), league.terms)
        traits, unit, meaning = self.plugin.call(_describe, league.unit)
        self._unit, self._meaning = one_line(unit), one_line(meaning, 1000)
        vars(self).update(traits._asdict())

    def values(self, match: Match) -> Iterable[float]:
        return self.plugin.call(_values, match)

    def ledger(self) -> Ledger:
        return _ConfinedLedger(self)


class _ConfinedLedger(Ledger):
    """The plugin may have a ledger of its own, so it is given all the matches at once."""

    def __init__(self, scoring: _ConfinedScoring) -> None:
        self._plugin, self._matches = scoring.plugin, list[Match]()

    def add(self, match: Match) -> None:
        self._matches.append(match)

    def estimates(self, players: Iterable[str], ranked: Collection[str] = ()) -> Estimates:
        return self._plugin.call(_estimates, self._matches, list(players), set(ranked))


# These run in the plugin's process.


def _load(league: LeagueRecord, terms: Terms) -> Scoring:
    return _chosen(league, Registry(terms.plugins, stored=True))


def _describe(scoring: Scoring, points: str) -> tuple[_Traits, str, str]:
    traits = _Traits._make(getattr(scoring, name) for name in _Traits._fields)
    return traits, scoring.unit(points), scoring.meaning(points)


def _values(scoring: Scoring, match: Match) -> list[float]:
    return [float(each) for each in scoring.values(match)]


def _estimates(own: Scoring, matches: list[Match], ids: list[str], ranked: set[str]) -> Estimates:
    ledger = own.ledger()
    for match in matches:
        ledger.add(match)
    return ledger.estimates(ids, ranked)
