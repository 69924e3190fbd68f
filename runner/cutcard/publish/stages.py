"""The stages of a Swiss contest or a knock-out, as the terminal and the site show them."""

from collections.abc import Sequence
from typing import NamedTuple

from cutcard.store.records import Contest, Meeting

_LAST_STAGES = ("Final", "Semi-finals", "Quarter-finals")


class Place(NamedTuple):
    id: str
    score: float | None
    points: float | None  # that the stage gave, in a Swiss contest


class Tie(NamedTuple):
    seats: list[Place]  # best first
    through: tuple[str, ...]
    note: str
    plays: tuple[int, ...]  # the plan's stages in which it was played

    @property
    def is_bye(self) -> bool:
        return len(self.seats) == 1


class Stage(NamedTuple):
    title: str
    ties: list[Tie]


def stages_of(contest: Contest) -> list[Stage]:
    return [
        Stage(_title(contest, index), [_tie(table, contest) for table in tables])
        for index, tables in enumerate(contest.stages)
    ]


def _title(contest: Contest, index: int) -> str:
    to_go = len(contest.stages) + contest.stages_to_come - 1 - index
    if contest.is_knockout and to_go < len(_LAST_STAGES):
        return _LAST_STAGES[to_go]
    return f"Stage {index + 1}"


def _tie(table: Meeting, contest: Contest) -> Tie:
    points = {id_: float(each) for id_, each in table.points.items()} if contest.points else {}
    seats = [Place(x, y, points.get(x)) for x, y in zip(table.ids, table.scores, strict=True)]
    seats.sort(key=lambda each: (each.id not in table.through, -(each.score or 0)))
    return Tie(seats, table.through, _how_settled(table), table.plays)


def _how_settled(table: Meeting) -> str:
    if len(table.ids) > 1 and None in table.scores:
        return "not yet settled"
    scores = dict(zip(table.ids, table.scores, strict=True))
    out = {score for id_, score in scores.items() if id_ not in table.through}
    if out.intersection(scores[id_] for id_ in table.through):
        return "still tied, so the higher seed wins"
    return "after further deals" if len(table.plays) > 1 else ""


def in_slots(stages: Sequence[Stage], is_knockout: bool) -> list[list[list[Tie]]]:
    """Each stage's slots. In a bracket, a slot has the ties that feed one of the next stage."""
    drawn = [[[tie] for tie in stage.ties] for stage in stages]
    for index in reversed(range(len(stages) - 1)) if is_knockout else ():
        later = [tie for slot in drawn[index + 1] for tie in slot]
        place = {seat.id: number for number, tie in enumerate(later) for seat in tie.seats}
        drawn[index] = [[] for _ in later]
        for tie in stages[index].ties:
            drawn[index][min(place[id_] for id_ in tie.through)].append(tie)
    return drawn
