"""All that a folder's matches add up to, and which of earlier runs count in a cumulative season."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from cutcard.core.faults import Fault, Substitutions
from cutcard.match.result import MatchResult
from cutcard.sandbox import guards
from cutcard.store.history import changes
from cutcard.store.records import Contest, EntrantRecord, LeagueRecord, Night
from cutcard.store.store import SAMPLES_IN_A_SERIES, SeatRow, Store

from .built_in import Meetings, scoring_of
from .ladder import ladder_ledger
from .scoring import Estimate, Scoring


@dataclass(frozen=True)
class Season:
    nights: int  # the runs whose matches count, with this one
    earlier_matches: int
    unlike_runs: int  # that do not count, because of `changes`
    changes: tuple[str, ...]


def conditions(league: LeagueRecord, entrants: Mapping[str, EntrantRecord]) -> dict[str, str]:
    """What must be the same for two runs to add up, apart from their terms."""
    opponents = ", ".join(f"{id_} {entrants[id_].version}" for id_ in league.opponents or ())
    # These two differ only in how many of the possible tables they play.
    schedule = "round_robin" if league.schedule == "balanced" else league.schedule
    return {"`schedule`": schedule, "`rotation`": league.rotation, "`opponents`": opponents}


class EarlierRuns:
    def __init__(self, store: Store) -> None:
        self._store, self._league, entrants = store, store.league(), store.entrants()
        self._conditions = conditions(self._league, entrants)
        # A run of format 1 or 2 did not record enough to tell.
        self._nights = {n: night for n, night in enumerate(store.season(), 1) if night.terms}
        now = (store.terms_digest(), self._conditions)
        self.unlike = [n for n, x in self._nights.items() if (x.terms, x.conditions) != now]

        # Going back to older files is a change too, or a student could try many and keep the
        # luckiest. Staying away is none.
        self._changed = {id_: 0 for id_, each in entrants.items() if not each.failed_trials}
        for id_ in self._changed:
            version = entrants[id_].version
            other = (n for n, x in self._nights.items() if x.versions.get(id_, version) != version)
            self._changed[id_] = max(other, default=0)

    def changes(self) -> tuple[str, ...]:
        """What sets the unlike runs apart from this one."""
        nights, names = [self._nights[n] for n in self.unlike], []
        for digest in dict.fromkeys(night.terms for night in nights):
            names += changes(self._store.terms(digest), self._league.terms)
        for name, now in self._conditions.items():
            names += [name for night in nights if night.conditions.get(name) != now]
        return tuple(dict.fromkeys(names))

    def matches(self) -> Iterator[tuple[int, frozenset[str], list[SeatRow]]]:
        """Those between submissions that are still entered, and have not changed since."""
        alike = self._nights.keys() - self.unlike
        required = self._league.sandbox == "required"
        for night, held, seats in self._store.earlier_matches():
            unchanged = all(self._changed.get(seat.player, night) < night for seat in seats)
            if unchanged and night in alike and not (required and guards.missing(held)):
                yield night, held, seats


def counted_matches(store: Store) -> Iterator[list[SeatRow]]:
    """All on which the standings rest, oldest first."""
    if store.league().is_cumulative:
        yield from (seats for _, _, seats in EarlierRuns(store).matches())
    yield from store.matches()


def fault_at_start(result: MatchResult, player: str) -> Fault | None:
    own = (seat.fault for seat in result.seats if seat.player == player)
    return next((fault for fault in own if fault and fault.at_start), None)


class Incident(NamedTuple):
    match: str
    fault: Fault


@dataclass
class Tally:
    """One entrant's matches, whatever the scoring. One that was left out has only its trials."""

    entrant: EntrantRecord
    name: str | None = None
    matches: int = 0
    deals: set[int] = field(default_factory=set)  # that they were played on
    total: float = 0.0
    lowest: float = math.inf  # of its scores
    faults: list[Incident] = field(default_factory=list)
    substitutions: dict[str, Substitutions] = field(default_factory=dict)  # by match
    bets: list[float] = field(default_factory=list)  # the mean of each match in which it bet
    nights: set[int] = field(default_factory=set)  # the runs that its matches are from
    walkovers: int = 0  # matches in which it was never asked, as a rival failed to start
    uncounted: int = 0  # further matches, which another's expulsion ended
    kept_waiting: list[str] = field(default_factory=list)  # the matches in which it was

    def add(self, row: SeatRow, match: Sequence[SeatRow]) -> None:
        self.name = self.name or row.name
        self.matches += row.counts
        self.deals.add(row.sample)
        self.uncounted += not row.counts
        self.total += row.score * row.counts
        self.lowest = min(self.lowest, row.score)
        if row.fault:
            self.faults.append(Incident(row.match, row.fault))
        elif any(each.fault and each.fault.at_start for each in match):
            self.walkovers += row.usage.total == 0
        if not self.entrant.program.python and row.usage.kept_waiting:
            self.kept_waiting.append(row.match)
        if row.substitutions:
            self.substitutions[row.match] = row.substitutions
        if row.stakes and row.stakes.mean_bet:
            self.bets.append(row.stakes.mean_bet)

    @property
    def left_out(self) -> bool:
        return bool(self.entrant.failed_trials)

    @property
    def substituted(self) -> int:
        return sum(each.count for each in self.substitutions.values())

    @property
    def slips(self) -> list[Incident]:
        """The first substitution of each cause."""
        first: dict[str, Incident] = {}
        for match, substitutions in self.substitutions.items():
            for fault in substitutions.examples:
                first.setdefault(fault.cause, Incident(match, fault))
        return list(first.values())

    @property
    def never_started(self) -> bool:
        """Whether it failed to start in every match in which it was tried.

        A hosted match ends at the first seat that fails to load, so later seats are not tried.
        """
        failures = sum(each.fault.at_start for each in self.faults)
        return failures > 0 and failures + self.walkovers == self.matches + self.uncounted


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
    contest: Contest | None  # once it is over, or a knock-out so far
    digest: str  # of what decides the standings
    earlier: tuple[Night, ...]  # the finished runs before this one
    season: Season | None = None  # if the matches of earlier runs are counted too
    unmeasured: tuple[str, ...] = ()  # matches that do not count until they have been rescored

    @property
    def scores(self) -> dict[str, Estimate]:
        return self.estimates[self.scoring]


def summarise(
    store: Store, more: Iterable[Scoring] = (), *, whole_season: bool = False, first: bool = False
) -> Summary:
    """Sum up the last run. With `whole_season`, a cumulative league's earlier runs count too.

    With `first`, a gauntlet's further deals do not count.
    """
    with store.at_one_moment():
        league, played, planned = store.league(), store.played(), store.planned()
        is_last_stage = not store.stages_may_follow()
        contest, nights, digest = store.contest(), store.season(), store.run_digest()
        scoring = scoring_of(league)
        ledgers = {each: each.ledger() for each in (scoring, *more)}
        tallies = {id_: _new_tally(each, store) for id_, each in store.entrants().items()}
        meetings = Meetings() if scoring.pairwise else None
        unmeasured = []

        def add(match: list[SeatRow], night: int) -> None:
            if not all(each.can_read(match) for each in ledgers):
                unmeasured.append(match[0].match)
                played.pop(match[0].match, None)
                return
            for row in match:
                tallies[row.player].add(row, match)
                tallies[row.player].nights.add(night)
            for ledger in ledgers.values():
                ledger.add(match)
            if meetings:
                meetings.add(match)

        season = None
        if whole_season and league.is_cumulative:
            ledgers[scoring] = ladder_ledger(scoring, league.opponents or ())
            runs, counted = EarlierRuns(store), Counter[int]()
            for night, held_in_it, match in runs.matches():
                counted[night] += 1
                played[match[0].match] = held_in_it
                add(match, night)
            planned += counted.total()
            season = Season(len(counted) + 1, counted.total(), len(runs.unlike), runs.changes())
            # A Swiss contest still draws the tables, but no longer gives the ranks.
            contest = contest and replace(contest, ranks={}, points=None, ranked_by="the score")
        for match in store.matches():
            if not first or match[0].sample % SAMPLES_IN_A_SERIES < league.deals:
                add(match, 0)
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
        earlier=tuple(nights[:-1] if nights and nights[-1].digest == digest else nights),
        season=season,
        unmeasured=tuple(unmeasured),
    )


def _new_tally(entrant: EntrantRecord, store: Store) -> Tally:
    trials = {id_: fault_at_start(store.match(id_)[1], entrant.id) for id_ in entrant.failed_trials}
    faults = [Incident(match, fault) for match, fault in trials.items() if fault]
    return Tally(entrant, matches=len(faults), faults=faults)
