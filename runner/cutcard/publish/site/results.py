"""What all the site's pages are made from, read from a store at one moment."""

import hmac
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from cutcard.core.errors import ConfigError
from cutcard.league.scoring.standings import Standing, rank
from cutcard.league.scoring.statistics import Estimate
from cutcard.league.scoring.summary import Summary, counted_matches, summarise
from cutcard.publish.stages import Tie, in_slots, stages_of
from cutcard.publish.standings import StandingsView
from cutcard.store.store import SeatRow, Store

from .identities import Identity, alias_key, identities
from .players import Record, records

_MOST_COMPARED = 200  # of those nearest in rank
Matches = dict[str, Sequence[SeatRow]]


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
