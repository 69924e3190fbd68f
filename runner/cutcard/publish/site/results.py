"""What all the site's pages are made from, read from a store at one moment."""

from __future__ import annotations

import hmac
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from cutcard.core.errors import ConfigError
from cutcard.core.faults import Fault
from cutcard.league.scoring.scoring import Scoring
from cutcard.league.scoring.standings import Standing, Standings, rank
from cutcard.league.scoring.statistics import Estimate
from cutcard.league.scoring.summary import Summary, counted_matches, summarise
from cutcard.league.scoring.wins import Wins
from cutcard.match.result import SeatResult
from cutcard.publish.standings import StandingsView, Tie, in_slots, interval, stages_of
from cutcard.store.store import SeatRow, Store

from .identities import Identity, alias_key, identities

_MOST_COMPARED = 200  # of those nearest in rank
Matches = dict[str, Sequence[SeatRow]]


@dataclass
class Meeting:
    """How one player fared against another, over the matches that they shared."""

    matches: int = 0
    ahead: int = 0
    behind: int = 0
    total_lead: float = 0.0

    @property
    def lead(self) -> float:
        return self.total_lead / self.matches


class Curve(NamedTuple):
    """A seat's score at the start and after each round. An expulsion ends it, at the forfeit."""

    match: str
    scores: list[float]
    fault: Fault | None

    @classmethod
    def of(cls, match: str, seat: SeatResult, after_rounds: list[float]) -> Curve:
        if seat.fault is None:
            return cls(match, after_rounds, None)
        return cls(match, [*(after_rounds[: seat.fault.round] or [0]), seat.score], seat.fault)


@dataclass
class Record:
    rows: list[SeatRow] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)  # one for each row
    meetings: dict[str, Meeting] = field(default_factory=dict)
    curves: list[Curve] = field(default_factory=list)

    def add(self, own: SeatRow, table: Sequence[SeatRow], values: Sequence[float]) -> None:
        self.rows.append(own)
        self.scores.append(values[own.seat - 1])
        self.meet(own, table, values)

    def meet(self, own: SeatRow, table: Sequence[SeatRow], values: Sequence[float]) -> None:
        rivals: dict[str, list[float]] = {}  # one opponent may fill several seats
        for other in table:
            if other.player != own.player:
                rivals.setdefault(other.player, []).append(values[other.seat - 1])
        for rival, scores in rivals.items():
            lead = values[own.seat - 1] - sum(scores) / len(scores)
            meeting = self.meetings.setdefault(rival, Meeting())
            meeting.matches += 1
            meeting.ahead += lead > 1e-9
            meeting.behind += lead < -1e-9
            meeting.total_lead += lead

    def by_seat(self) -> list[tuple[int, int, float]]:
        """Each seat, the matches played in it, and their mean score."""
        scores: dict[int, list[float]] = {}
        for row, score in zip(self.rows, self.scores, strict=True):
            scores.setdefault(row.seat, []).append(score)
        return [(seat, len(scores[seat]), fmean(scores[seat])) for seat in sorted(scores)]


def records(
    ranked: Iterable[str],
    tables: Iterable[Sequence[SeatRow]],
    earlier: Iterable[Sequence[SeatRow]],
    scoring: Scoring,
) -> dict[str, Record]:
    """The matches of `earlier` runs count head to head, but are too many to list."""
    found = {id_: Record() for id_ in ranked}
    for matches, note in [(tables, Record.add), (earlier, Record.meet)]:
        for table in filter(scoring.can_read, matches):
            values = list(scoring.values(table))
            for row in table:
                if row.player in found and row.counts:
                    note(found[row.player], row, table, values)
    return found


@dataclass(frozen=True)
class Results:
    summary: Summary
    view: StandingsView
    anonymous: bool
    who: dict[str, Identity]
    rows: list[Standing]
    matches: Matches  # only the last run's, since only those are listed and replayed
    stage_of: dict[str, int]  # in a contest, each match's stage of the plan
    records: dict[str, Record]

    @cached_property
    def order(self) -> dict[str, int]:
        return {row.id: number for number, row in enumerate(self.rows)}

    @cached_property
    def have_met(self) -> bool:
        return any(id_ in self.records for each in self.records.values() for id_ in each.meetings)

    @cached_property
    def same_deals(self) -> bool:
        """Whether the players had the same deals without ever meeting, as in a gauntlet."""
        deals = [{row.sample for row in each.rows} for each in self.records.values()]
        return not self.have_met and sum(map(len, deals)) > len(set().union(*deals))

    def gaps(self, row: Standing) -> dict[str, Estimate]:
        """Its lead over those who had the same deals."""
        if not (self.same_deals and row.matches):
            return {}
        rows, scores = self.rows, self.summary.scores
        start = max(min(self.order[row.id] - _MOST_COMPARED // 2, len(rows) - _MOST_COMPARED), 0)
        others = [x.id for x in rows[start : start + _MOST_COMPARED] if x.matches and x is not row]
        own = scores[row.id]
        alike = [x for x in others if own.errors.keys() & scores[x].errors.keys()]
        return {other: own.minus(scores[other]) for other in alike}

    @cached_property
    def stages(self) -> list[tuple[str, list[list[Tie]]]]:
        """Each one's title and slots."""
        stages = stages_of(self.summary.contest) if self.summary.contest else []
        slots = in_slots(stages, self.view.is_knockout)
        return [(stage.title, each) for stage, each in zip(stages, slots, strict=True)]

    def matches_of(self, tie: Tie) -> list[str]:
        own = dict.fromkeys(row.match for row in self.records[tie.seats[0].id].rows)
        return [match for play in tie.plays for match in own if self.stage_of[match] == play]


def read_results(store: Store, anonymous: bool, nicknames: bool) -> Results:
    with store.at_one_moment():
        summary = summarise(store, whole_season=True)
        counted = list(counted_matches(store))
        stage_of = store.stages() if summary.contest else {}
    # The samples of earlier runs are below 0.
    matches: Matches = {rows[0].match: rows for rows in counted if rows[0].sample >= 0}
    earlier = [rows for rows in counted if rows[0].match not in matches]
    if anonymous:
        _check_aliases_are_safe(summary, matches)
    key = alias_key(store.folder) if anonymous else None
    if key:  # the plan goes through the class in the order of its ids
        order = sorted(matches, key=lambda match: hmac.digest(key, match.encode(), "sha256"))
        matches = {match: matches[match] for match in order}
    standings, who = rank(summary), identities(summary, key, nicknames)
    # Within a rank, the order of the ids would be a clue to the aliases.
    rows = sorted(
        standings.standings, key=lambda r: (bool(r.left_out), r.group, r.rank, who[r.id].label)
    )
    own = records((row.id for row in rows), matches.values(), earlier, summary.scoring)
    return Results(summary, StandingsView(standings), anonymous, who, rows, matches, stage_of, own)


def _check_aliases_are_safe(summary: Summary, matches: Matches) -> None:
    """Anyone can set the class list beside tables or seats that follow it."""
    league, entrants = summary.league, [tally.entrant for tally in summary.tallies.values()]
    students = {each.id for each in entrants if each.ranked and each.id != each.builtin}
    if not any(sum(row.player in students for row in rows) > 1 for rows in matches.values()):
        return
    if summary.contest or "seeding" in league.schedule_keys:  # a contest, even an unfinished one
        is_listed, what, cure = not league.is_drawn, "tables", "--new-deals, not `seeding: listed`"
    else:
        is_listed, what, cure = league.rotation == "none", "seats", "`rotation: cyclic`"
    if is_listed:
        raise ConfigError(
            f"this league's {what} follow the class list, which would give the aliases away. "
            f"Run it again with {cure}, or give --names to publish who is who"
        )


class Numbers:
    """`scoring` is the league's, which a Swiss contest's standings do not show."""

    def __init__(self, standings: Standings, scoring: Scoring) -> None:
        self._scoring, self._shown = scoring, standings.scored_by
        self._of_a_match = Wins() if scoring.pairwise else scoring  # a rating is made of wins
        self.unit = _unit(self._shown, standings.points)
        self.match_unit = _unit(self._of_a_match, standings.points)

    def standing(self, score: float) -> str:
        return _minus(self._shown.show(score, sign=self._shown.bounds[0] < 0))

    def gap(self, between_standings: float) -> str:
        return _minus(self._scoring.show(between_standings, sign=True))

    def score(self, of_a_match: float) -> str:
        return _minus(self._of_a_match.show(of_a_match, sign=self._of_a_match.bounds[0] < 0))

    def lead(self, in_a_match: float) -> str:
        return _minus(self._of_a_match.show(in_a_match, sign=True))

    def interval(self, row: Standing) -> str:
        return _minus(interval(row, self._shown))


def signed(raw: float) -> str:
    return _minus(f"{raw:+z,.2f}")


def tick(value: float) -> str:
    return _minus(f"{value:z,.10g}")


def _unit(scoring: Scoring, points: str) -> str:
    """A chart's label is read without the sentence that says what the score means."""
    return ("luck-adjusted " if scoring.needs_luck else "") + scoring.unit(points)


def _minus(number: str) -> str:
    return number.replace("-", "\u2212")
