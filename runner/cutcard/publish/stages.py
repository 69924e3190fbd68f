"""The stages of a Swiss contest, or a knock-out's bracket, as lines of text."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from cutcard.core.text import listing, one_line
from cutcard.league.scoring.standings import Standings
from cutcard.store.contest import Contest, Meeting

_MOST_TABLES = 16  # of one stage
_LAST_STAGES = ("Final", "Semi-finals", "Quarter-finals")


def stage_title(contest: Contest, index: int) -> str:
    to_go = len(contest.stages) + contest.stages_to_come - 1 - index
    if contest.is_knockout and to_go < len(_LAST_STAGES):
        return _LAST_STAGES[to_go]
    return f"Stage {index + 1}"


def how_settled(table: Meeting) -> str:
    if len(table.ids) > 1 and None in table.scores:
        return "not yet settled"
    scores = dict(zip(table.ids, table.scores, strict=True))
    out = {score for id_, score in scores.items() if id_ not in table.through}
    if out.intersection(scores[id_] for id_ in table.through):
        return "still tied, so the higher seed wins"
    return "after further deals" if len(table.plays) > 1 else ""


def stage_lines(standings: Standings) -> Iterator[str]:
    contest = standings.contest
    if contest is None:
        return
    for index, stage in enumerate(contest.stages):
        yield stage_title(contest, index)
        tables = [table for table in stage if len(table.ids) > 1]
        yield from (
            f"  {_describe(table, bool(contest.points))}" for table in tables[:_MOST_TABLES]
        )
        if len(tables) > _MOST_TABLES:
            yield f"  and {len(tables) - _MOST_TABLES:,} more tables, which `--format json` lists"
        if byes := [one_line(table.ids[0]) for table in stage if len(table.ids) == 1]:
            yield f"  Bye: {listing(byes, _MOST_TABLES)}"
        yield ""


def _describe(table: Meeting, with_points: bool) -> str:
    def seat(id_: str, score: float | None) -> str:
        if score is None:
            return one_line(id_)
        points = f" (+{float(table.points[id_]):.2g})" if with_points else ""
        return f"{one_line(id_)} {round(score or 0, 3):zg}{points}"

    seats = sorted(zip(table.ids, table.scores, strict=True), key=lambda each: -(each[1] or 0))
    line = ", ".join(itertools.starmap(seat, seats))
    if table.through:
        line += f"  ->  {', '.join(map(one_line, table.through))}"
    return f"{line} ({note})" if (note := how_settled(table)) else line
