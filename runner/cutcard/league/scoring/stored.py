"""A stored league's scoring. One from a plugin is confined, unless this process trusts that."""

from collections.abc import Collection, Iterable
from functools import partial
from typing import NamedTuple

from cutcard.core.text import one_line
from cutcard.league.confined import Confined
from cutcard.match.spec import Terms
from cutcard.plugins import Registry, pick
from cutcard.store.records import LeagueRecord

from .built_in import scorings_in
from .scoring import Ledger, Match, Scoring
from .statistics import Estimate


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
