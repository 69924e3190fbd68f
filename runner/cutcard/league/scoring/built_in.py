"""The scorings that come with cutcard, through the same hook as a plugin's, and a stored league's.

A stored one from a plugin is confined, unless this process trusts that.
"""

import sys
from collections.abc import Collection, Iterable
from functools import partial
from typing import NamedTuple

from cutcard.core import Game, hookimpl
from cutcard.core.text import one_line
from cutcard.league.confined import Confined
from cutcard.match.kinds import kind_of
from cutcard.match.spec import Terms
from cutcard.plugins import Registry, pick
from cutcard.store.records import LeagueRecord

from .scoring import Ledger, Match, Scoring
from .statistics import Estimate
from .wins import Rating, Wins


class Raw(Scoring):
    name = "chips"
    in_points = True

    def values(self, match: Match) -> Iterable[float]:
        return [seat.score for seat in match]


class LuckAdjusted(Scoring):
    name = "luck_adjusted"
    needs_luck = True
    in_points = True

    def meaning(self, points: str) -> str:
        return f"the mean of {points} a match, less luck"

    def objection(self, game: Game, seats: int) -> str | None:
        return kind_of(game).why_no_luck()

    def values(self, match: Match) -> Iterable[float]:
        return [seat.score - (seat.luck or 0.0) for seat in match]


class PerBet(Scoring):
    name = "per_bet"
    needs_luck = True
    digits = 4

    def unit(self, points: str) -> str:
        return "bets a round"

    def meaning(self, points: str) -> str:
        return "the mean of what a round won, less luck, divided by that round's first bet"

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

    def unit(self, points: str) -> str:
        return "points a stage"

    def meaning(self, points: str) -> str:
        return "the mean over the stages of the share of its table that it outscored; a bye gives 1"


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
        traits, self._unit, self._meaning = self.plugin.call(_describe, league.unit)
        vars(self).update(traits._asdict())

    def unit(self, points: str) -> str:
        return one_line(self._unit)

    def meaning(self, points: str) -> str:
        return one_line(self._meaning, 1000)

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

    def estimates(
        self, players: Iterable[str], ranked: Collection[str] = ()
    ) -> dict[str, Estimate]:
        return self._plugin.call(_estimates, self._matches, list(players), set(ranked))


# These run in the plugin's process.


def _load(league: LeagueRecord, terms: Terms) -> Scoring:
    return _chosen(league, Registry(terms.plugins, stored=True))


def _describe(scoring: Scoring, points: str) -> tuple[_Traits, str, str]:
    traits = _Traits._make(getattr(scoring, name) for name in _Traits._fields)
    return traits, scoring.unit(points), scoring.meaning(points)


def _values(scoring: Scoring, match: Match) -> list[float]:
    return [float(each) for each in scoring.values(match)]


def _estimates(
    scoring: Scoring, matches: list[Match], players: list[str], ranked: set[str]
) -> dict[str, Estimate]:
    ledger = scoring.ledger()
    for match in matches:
        ledger.add(match)
    return ledger.estimates(players, ranked)
