"""The stages of a Swiss contest or a knock-out, as the terminal and the site show them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cutcard.core.text import listing, one_line
from cutcard.store.contest import Contest, Meeting

_MOST_TABLES = 16  # of one stage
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


def stage_lines(contest: Contest | None) -> Iterator[str]:
    for title, ties in stages_of(contest) if contest else ():
        played = [tie for tie in ties if len(tie.seats) > 1]
        yield title
        yield from (f"  {_describe(tie)}" for tie in played[:_MOST_TABLES])
        if len(played) > _MOST_TABLES:
            yield f"  and {len(played) - _MOST_TABLES:,} more tables, which `--format json` lists"
        if byes := [one_line(tie.seats[0].id) for tie in ties if len(tie.seats) == 1]:
            yield f"  Bye: {listing(byes, _MOST_TABLES)}"
        yield ""


def _describe(tie: Tie) -> str:
    def seat(id_: str, score: float | None, points: float | None) -> str:
        if score is None:
            return one_line(id_)
        gained = "" if points is None else f" (+{points:.2g})"
        return f"{one_line(id_)} {round(score, 3):zg}{gained}"

    line = ", ".join(seat(*each) for each in tie.seats)
    if tie.through:
        line += f"  ->  {', '.join(map(one_line, tie.through))}"
    return f"{line} ({tie.note})" if tie.note else line
