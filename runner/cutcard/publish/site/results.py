"""What all the site's pages are made from, read from a store at one moment."""

import hmac
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from cutcard.core.faults import Fault
from cutcard.core.text import ConfigError, worded
from cutcard.course.grouping import gathered
from cutcard.league.scoring.scoring import Estimate
from cutcard.league.scoring.standings import Standing, rank
from cutcard.league.scoring.summary import Summary, counted_matches, summarise
from cutcard.publish.standings import StandingsView, Tie, in_slots
from cutcard.store.store import SeatRow, Store

from .identities import alias_key, identities

_MOST_COMPARED = 200  # of those nearest in rank
Seats = Sequence[SeatRow]
Matches = dict[str, Seats]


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


@dataclass
class Record:
    rows: list[SeatRow] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)  # one for each row
    meetings: dict[str, Meeting] = field(default_factory=dict)
    curves: list[Curve] = field(default_factory=list)

    def add(self, own: SeatRow, table: Seats, values: list[float], listed: bool) -> None:
        """The matches of earlier runs count head to head, but are too many to be `listed`."""
        if listed:
            self.rows.append(own)
            self.scores.append(values[own.seat - 1])
        # One opponent may fill several seats.
        rivals = gathered((x.player, values[x.seat - 1]) for x in table if x.player != own.player)
        for rival, scores in rivals.items():
            lead = values[own.seat - 1] - sum(scores) / len(scores)
            meeting = self.meetings.setdefault(rival, Meeting())
            meeting.matches += 1
            meeting.ahead += lead > 1e-9
            meeting.behind += lead < -1e-9
            meeting.total_lead += lead

    def by_seat(self) -> list[tuple[int, int, float]]:
        """Each seat, the matches played in it, and their mean score."""
        scores = gathered(zip((row.seat for row in self.rows), self.scores, strict=True))
        return [(seat, len(scores[seat]), fmean(scores[seat])) for seat in sorted(scores)]


class Results:
    def __init__(self, store: Store, anonymous: bool, nicknames: bool) -> None:
        with store.at_one_moment():
            summary = self.summary = summarise(store, whole_season=True)
            counted = list(counted_matches(store))
            self.stage_of = store.stages() if summary.contest else {}  # each match's, in the plan
        # Only the last run's are listed and replayed. The samples of earlier runs are below 0.
        matches: Matches = {rows[0].match: rows for rows in counted if rows[0].sample >= 0}
        if anonymous:
            _check_aliases_are_safe(summary, matches)
        key = alias_key(store.folder) if anonymous else None
        if key:  # the plan goes through the class in the order of its ids
            order = sorted(matches, key=lambda match: hmac.digest(key, match.encode(), "sha256"))
            matches = {match: matches[match] for match in order}
        self.anonymous, self.matches = anonymous, matches
        self.view, self.who = StandingsView(rank(summary)), identities(summary, key, nicknames)
        self.stages = in_slots(summary.contest) if summary.contest else {}
        # Within a rank, the order of the ids would be a clue to the aliases.
        self.rows = sorted(
            self.view.standings.standings,
            key=lambda row: (bool(row.left_out), row.group, row.rank, self.who[row.id].label),
        )
        self.order = {row.id: number for number, row in enumerate(self.rows)}

        records = self.records = {row.id: Record() for row in self.rows}
        earlier = [rows for rows in counted if rows[0].match not in matches]
        for table in filter(summary.scoring.can_read, [*matches.values(), *earlier]):
            values = list(summary.scoring.values(table))
            for row in table:
                if row.player in records and row.counts:
                    records[row.player].add(row, table, values, row.match in matches)
        self.have_met = any(id_ in records for each in records.values() for id_ in each.meetings)
        # Whether the players had the same deals without ever meeting, as in a gauntlet.
        deals = [{row.sample for row in each.rows} for each in records.values()]
        self.same_deals = not self.have_met and sum(map(len, deals)) > len(set().union(*deals))

    def nearest(self, row: Standing, ids: Iterable[str]) -> list[Standing]:
        """Those of `ids` who are nearest to it in rank, so that a page's size has a bound."""
        places = sorted(map(self.order.__getitem__, ids), key=lambda n: abs(n - self.order[row.id]))
        return [self.rows[n] for n in sorted(places[:_MOST_COMPARED])]

    def gaps(self, row: Standing) -> dict[str, Estimate]:
        """Its lead over those who had the same deals."""
        if not (self.same_deals and row.matches):
            return {}
        scores, own = self.summary.scores, self.summary.scores[row.id]
        others = [x.id for x in self.nearest(row, self.order) if x.matches and x is not row]
        alike = [x for x in others if own.errors.keys() & scores[x].errors.keys()]
        return {other: own.minus(scores[other]) for other in alike}

    def matches_of(self, tie: Tie) -> list[str]:
        own = dict.fromkeys(row.match for row in self.records[tie.seats[0].id].rows)
        return [match for play in tie.plays for match in own if self.stage_of[match] == play]


def _check_aliases_are_safe(summary: Summary, matches: Matches) -> None:
    """Anyone can set the class list beside tables or seats that follow it."""
    league, entrants = summary.league, [tally.entrant for tally in summary.tallies.values()]
    students = {each.id for each in entrants if each.ranked and each.id != each.builtin}
    if not any(sum(row.player in students for row in rows) > 1 for rows in matches.values()):
        return
    is_contest = summary.contest or "seeding" in league.schedule_keys  # even an unfinished one
    is_listed = not league.is_drawn if is_contest else league.rotation == "none"
    if is_listed:
        raise ConfigError(worded("tables_as_listed" if is_contest else "seats_as_listed"))
