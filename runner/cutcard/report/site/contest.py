"""A contest's tables, in the order in which the page draws them, each with its matches."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from cutcard.store.contest import Contest, Meeting
from cutcard.store.store import SeatRow

from ..stages import how_settled, stage_title


class Tie(NamedTuple):
    seats: list[tuple[str, float | None]]  # best first
    through: tuple[str, ...]
    note: str
    matches: list[str]


class Stage(NamedTuple):
    title: str
    ties: list[Tie]


def stages_of(
    contest: Contest, matches: Mapping[str, Sequence[SeatRow]], stage_of: Mapping[str, int]
) -> list[Stage]:
    played: dict[tuple[int, str], list[str]] = defaultdict(list)
    for match, rows in matches.items():
        for row in rows:
            played[stage_of[match], row.player].append(match)

    def tie(table: Meeting) -> Tie:
        seats = zip(table.ids, table.scores, strict=True)
        order = sorted(seats, key=lambda each: (each[0] not in table.through, -(each[1] or 0)))
        own = [match for play in table.plays for match in played[play, table.ids[0]]]
        return Tie(order, table.through, how_settled(table), own)

    tables = [list(stage) for stage in contest.stages]
    if tables[-1][0].through:  # each table of a bracket stands beside the one that it feeds
        for earlier, later in zip(tables[-2::-1], tables[::-1], strict=False):
            place = {id_: n for n, id_ in enumerate(id_ for table in later for id_ in table.ids)}
            earlier.sort(key=lambda table: min(map(place.__getitem__, table.through)))
    return [Stage(stage_title(contest, n), list(map(tie, each))) for n, each in enumerate(tables)]
