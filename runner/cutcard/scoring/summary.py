"""All that a folder's matches add up to, from one pass over the store."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from cutcard.core.faults import Fault
from cutcard.sandbox import guards
from cutcard.store.contest import Contest, Night
from cutcard.store.records import EntrantRecord, LeagueRecord
from cutcard.store.store import SeatRow, Store

from .built_in import scoring_of
from .meetings import Meetings
from .scoring import Scoring
from .statistics import Estimate


class Incident(NamedTuple):
    match: str
    fault: Fault


@dataclass
class Tally:
    """One entrant's matches, whatever the scoring."""

    entrant: EntrantRecord
    name: str | None = None
    matches: int = 0
    total: float = 0.0
    faults: list[Incident] = field(default_factory=list)
    substituted: int = 0
    first_substitution: Incident | None = None
    bets: list[float] = field(default_factory=list)  # the mean of each match in which it bet

    def add(self, row: SeatRow) -> None:
        self.name = self.name or row.name
        self.matches += 1
        self.total += row.score
        if row.fault:
            self.faults.append(Incident(row.match, row.fault))
        if row.substitutions:
            self.substituted += row.substitutions.count
            first = Incident(row.match, row.substitutions.first)
            self.first_substitution = self.first_substitution or first
        if row.stakes and row.stakes.mean_bet:
            self.bets.append(row.stakes.mean_bet)

    @property
    def never_started(self) -> bool:
        return sum(each.fault.at_start for each in self.faults) == self.matches > 0


@dataclass(frozen=True)
class Summary:
    """A folder's league, and a tally for everyone who played in it, ranked or not."""

    league: LeagueRecord
    scoring: Scoring  # the league's own
    tallies: dict[str, Tally]
    estimates: dict[Scoring, dict[str, Estimate]]
    played: int
    planned: int
    complete: bool
    guards: tuple[str, ...]
    meetings: Meetings | None  # under a pairwise scoring
    contest: Contest | None  # once it is over
    digest: str  # of what decides the standings
    earlier: tuple[Night, ...]  # the finished runs before this one

    @property
    def scores(self) -> dict[str, Estimate]:
        return self.estimates[self.scoring]


def summarise(store: Store, more_scorings: Iterable[Scoring] = ()) -> Summary:
    with store.at_one_moment():
        league, played, planned = store.league(), store.played(), store.planned()
        is_last_stage = not store.stages_may_follow()
        contest, season = store.contest(), store.season()
        settings = [league.scoring, league.scoring_keys, league.schedule, store.plan_digest()]
        digest = hashlib.sha256(json.dumps(settings).encode()).hexdigest()
        scoring = scoring_of(league)
        ledgers = {each: each.ledger() for each in (scoring, *more_scorings)}
        tallies = {id_: Tally(entrant) for id_, entrant in store.entrants().items()}
        meetings = Meetings() if scoring.pairwise else None
        for match in store.matches():
            if not all(each.can_read(match) for each in ledgers):
                played.pop(match[0].match, None)  # it does not count until it has been rescored
                continue
            for row in match:
                tallies[row.player].add(row)
            for ledger in ledgers.values():
                ledger.add(match)
            if meetings:
                meetings.add(match)
    ranked = {id_ for id_, tally in tallies.items() if tally.entrant.ranked}
    held = [name for name in guards.GUARDS if all(name in each for each in set(played.values()))]
    return Summary(
        league=league,
        scoring=scoring,
        tallies=tallies,
        estimates={each: ledger.estimates(tallies, ranked) for each, ledger in ledgers.items()},
        played=len(played),
        planned=planned,
        complete=len(played) == planned and is_last_stage,
        guards=tuple(held) if played else (),
        meetings=meetings,
        contest=contest,
        digest=digest,
        earlier=tuple(season[:-1] if season and season[-1].digest == digest else season),
    )
