"""A contest's tables, in the order in which the page draws them, each with its matches."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cutcard.league.scoring.summary import Summary
from cutcard.publish.stages import how_settled, stage_title
from cutcard.store.contest import Contest, Meeting
from cutcard.store.store import SeatRow


class Place(NamedTuple):
    id: str
    score: float | None
    points: float | None  # that the stage gave, in a Swiss contest


class Tie(NamedTuple):
    seats: list[Place]  # best first
    through: tuple[str, ...]
    note: str
    matches: list[str]


class Stage(NamedTuple):
    title: str
    slots: list[list[Tie]]  # in a bracket, each has the tables that feed one of the next stage

    @property
    def ties(self) -> list[Tie]:
        return [tie for slot in self.slots for tie in slot]


def stages_of(
    contest: Contest, matches: Mapping[str, Sequence[SeatRow]], stage_of: Mapping[str, int]
) -> list[Stage]:
    played: dict[tuple[int, str], list[str]] = defaultdict(list)
    for match, rows in matches.items():
        for row in rows:
            played[stage_of[match], row.player].append(match)

    def tie(table: Meeting) -> Tie:
        points = {id_: float(each) for id_, each in table.points.items()} if contest.points else {}
        seats = [Place(x, y, points.get(x)) for x, y in zip(table.ids, table.scores, strict=True)]
        seats.sort(key=lambda each: (each.id not in table.through, -(each.score or 0)))
        own = [match for play in table.plays for match in played[play, table.ids[0]]]
        return Tie(seats, table.through, how_settled(table), own)

    stages: list[Stage] = []
    for number, tables in reversed(list(enumerate(contest.stages))):
        ties = list(map(tie, tables))
        slots = _feeding(ties, stages[0].ties) if stages and contest.is_knockout else None
        stages.insert(0, Stage(stage_title(contest, number), slots or [[each] for each in ties]))
    return stages


def _feeding(ties: Sequence[Tie], later: Sequence[Tie]) -> list[list[Tie]]:
    place = {seat.id: number for number, each in enumerate(later) for seat in each.seats}
    slots: list[list[Tie]] = [[] for _ in later]
    for tie in ties:
        slots[min(place[id_] for id_ in tie.through)].append(tie)
    return slots


def seeds_of(summary: Summary) -> dict[str, int]:
    """A contest's entrants are stored in the order of their seeds."""
    field = (id_ for id_, x in summary.tallies.items() if x.entrant.ranked and not x.left_out)
    return {id_: seed for seed, id_ in enumerate(field, 1)}


def decisive_matches(stages: Sequence[Stage], most_of_final: int) -> list[str]:
    """A knock-out's final, and then one match of each table, from the last stage back."""
    ties = [tie for stage in reversed(stages) for tie in stage.ties]
    final = ties[0].matches[:most_of_final] if ties and ties[0].through else []
    return [*final, *(match for tie in ties for match in tie.matches[:1])]
