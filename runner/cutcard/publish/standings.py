"""A league's results in each format: its standings, a contest's stages, and its matches."""

import itertools
import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from cutcard.core.text import amount
from cutcard.league.scoring.scoring import Scoring
from cutcard.league.scoring.standings import Standing, Standings
from cutcard.match.result import SeatResult
from cutcard.store.records import Contest, Meeting
from cutcard.store.store import SeatRow

from .tables import Cell, as_csv, figure, layout
from .templating import render_lines

_LAST_STAGES = ("Final", "Semi-finals", "Quarter-finals")
_CSV_FIELDS = "rank id name matches total raw score low high expelled substituted".split()  # noqa: SIM905
_TEXT_COLUMNS = ("Id", "Student", "Name", "Left out")
_MOST_CROSSED = 8
_MOST_SPANS, _MOST_SPANS_IN_CSV = 3, 100  # of tied ranks, that are listed one by one
Played = tuple[str, Sequence[SeatRow | SeatResult]]  # a match's id, and its seats in order
_SEAT_FIELDS = ("match", "id", "seat", "score", "fault", "counts")


class Place(NamedTuple):
    id: str
    score: float | None
    points: float | None  # that the stage gave, in a Swiss contest


class Tie:
    """One table of a stage. Its `seats` come best first."""

    def __init__(self, table: Meeting, contest: Contest) -> None:
        points = {id_: float(each) for id_, each in table.points.items()} if contest.points else {}
        seats = [Place(x, y, points.get(x)) for x, y in zip(table.ids, table.scores, strict=True)]
        self.seats = sorted(seats, key=lambda x: (x.id not in table.through, -(x.score or 0)))
        self.through, self.plays = table.through, table.plays
        self.note, self.is_bye = _how_settled(table), len(seats) == 1


def stages_of(contest: Contest) -> dict[str, list[Tie]]:
    """Each stage's ties, by its title."""
    stages = {}
    for number, tables in enumerate(contest.stages, 1):
        to_go = len(contest.stages) + contest.stages_to_come - number
        is_named = contest.is_knockout and to_go < len(_LAST_STAGES)
        title = _LAST_STAGES[to_go] if is_named else f"Stage {number}"
        stages[title] = [Tie(table, contest) for table in tables]
    return stages


def _how_settled(table: Meeting) -> str:
    if len(table.ids) > 1 and None in table.scores:
        return "not yet settled"
    scores = dict(zip(table.ids, table.scores, strict=True))
    out = {score for id_, score in scores.items() if id_ not in table.through}
    if out.intersection(scores[id_] for id_ in table.through):
        return "still tied, so the higher seed wins"
    return "after further deals" if len(table.plays) > 1 else ""


def in_slots(contest: Contest) -> dict[str, list[list[Tie]]]:
    """Each stage's slots. In a bracket, a slot has the ties that feed one of the next stage."""
    stages = stages_of(contest)
    drawn = {title: [[tie] for tie in ties] for title, ties in stages.items()}
    for next_title, title in itertools.pairwise(reversed(stages)) if contest.is_knockout else ():
        later = [tie for slot in drawn[next_title] for tie in slot]
        place = {seat.id: number for number, tie in enumerate(later) for seat in tie.seats}
        drawn[title] = [[] for _ in later]
        for tie in stages[title]:
            drawn[title][min(place[id_] for id_ in tie.through)].append(tie)
    return drawn


class StandingsView:
    """What there is to show of the standings. The terminal and the site both go by this."""

    def __init__(self, standings: Standings) -> None:
        rows, contest, scoring = standings.standings, standings.contest, standings.scored_by
        self.standings = standings
        self.is_swiss = bool(contest and contest.points)
        self.is_knockout = bool(contest and contest.is_knockout)
        self.are_apart = any(row.group > 1 for row in rows)
        self.has_moves = any(row.previous_rank is not None or row.is_back for row in rows)
        # The raw mean is shown if the score is anything else, and meetings if they are not matches.
        self.shows_raw = not standings.meetings and (scoring.needs_luck or not scoring.in_points)
        self.shows_meetings = bool(standings.meetings) and any(met(x) != x.matches for x in rows)
        self.meaning = scoring.meaning(standings.points)
        self.ties = tied_ranks(standings)


def render(standings: Standings, style: str) -> str:
    if style == "json":
        return json.dumps(standings.to_json(), indent=1)
    if style == "csv":
        return _csv(standings)
    view = StandingsView(standings)
    table = _table(view, style)
    if style != "table":
        return table
    stages = stages_of(standings.contest) if standings.contest else {}
    values = {"table": table, "stages": stages, "cross_table": _cross_table(standings)}
    return render_lines("standings.txt", **vars(view), **values)


def _csv(standings: Standings) -> str:
    rows, ties = standings.standings, tied_ranks(standings, _MOST_SPANS_IN_CSV)
    fields = [*_CSV_FIELDS, "tied_ranks", "student"]
    fields += ["wins", "draws", "losses", "group"] if standings.meetings else []
    fields += ["tie_break", "byes"] if standings.contest and standings.contest.points else []
    fields += ["still_in"] if any(row.still_in for row in rows) else []
    fields += ["nights"] if standings.season else []
    fields += ["left_out"] if any(row.left_out for row in rows) else []
    records = [vars(row) | {"tied_ranks": ties[row.id]} for row in rows]
    return as_csv(fields, [[each[field] for field in fields] for each in records])


def _table(view: StandingsView, style: str) -> str:
    """A column with nothing in it is left out."""
    standings, scoring = view.standings, view.standings.scored_by

    def cells(row: Standing) -> dict[str, str]:
        return {
            "Group": str(row.group) if view.are_apart and not row.left_out else "",
            "Rank": place(row),
            "Moved": movement(row) if view.has_moves else "",
            "Id": row.id,
            "Student": row.student or "",
            "Name": row.name,
            "Nights": figure(row.nights),
            "Matches": f"{row.matches:,}",
            "Byes": str(row.byes) if view.is_swiss and row.byes else "",
            "Meetings": f"{met(row):,}" if view.shows_meetings else "",
            "Won": f"{row.wins:,}" if standings.meetings else "",
            "Drawn": f"{row.draws:,}" if standings.meetings else "",
            "Lost": f"{row.losses:,}" if standings.meetings else "",
            "Total": "" if standings.meetings else amount(row.total),
            "Raw": f"{row.raw:z,.2f}" if view.shows_raw else "",
            "Score": scoring.show(row.score) if row.matches else "-",
            "Tie-break": "" if row.tie_break is None else scoring.show(row.tie_break),
            "95% interval": interval(row, scoring),
            "Tied with": view.ties[row.id],
            "Expelled": str(row.expelled),
            "Substituted": str(row.substituted or ""),
            "Left out": row.left_out or "",
        }

    rows = [cells(row) for row in standings.standings]
    titles = [title for first in rows[:1] for title in first if any(row[title] for row in rows)]
    numeric = [n for n, title in enumerate(titles) if title not in _TEXT_COLUMNS]
    return layout(titles, [[row[title] for title in titles] for row in rows], style, numeric)


def met(row: Standing) -> int:
    """A match is a meeting with each rival at the table."""
    return sum(filter(None, (row.wins, row.draws, row.losses)))


def place(row: Standing) -> str:
    return "still in" if row.still_in else str(row.rank)


def places_gained(row: Standing) -> int | None:
    """None without two ranks to compare."""
    if row.previous_rank is None or row.left_out or row.still_in:
        return None
    return row.previous_rank - row.rank


def movement(row: Standing) -> str:
    if row.previous_rank is None:
        return "back" if row.is_back else "new"
    gain = places_gained(row)
    return f"{'up' if gain > 0 else 'down'} {abs(gain)}" if gain else ""


def interval(row: Standing, scoring: Scoring) -> str:
    if row.low is None or row.high is None:
        return ""
    return f"{scoring.show(row.low)} to {scoring.show(row.high)}"


def tied_ranks(standings: Standings, most_spans: int = _MOST_SPANS) -> dict[str, str]:
    """For each id, the ranks that it cannot be told apart from, such as "1, 3 to 5".

    If they have too many gaps to list, it gives both ends: "within 1 to 40".
    """
    ranks = {row.id: (row.group, row.rank) for row in standings.standings}
    order = {rank: place for place, rank in enumerate(dict.fromkeys(ranks.values()))}
    described = {}
    for row in standings.standings:
        tied = enumerate(sorted({ranks[id_] for id_ in (row.id, *row.tied_with)}))
        runs = [
            [rank for _, (_, rank) in run]
            for _, run in itertools.groupby(tied, key=lambda each: order[each[1]] - each[0])
        ]
        spans = [f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
        if len(spans) > most_spans:
            spans = [f"within {runs[0][0]} to {runs[-1][-1]}"]
        described[row.id] = ", ".join(spans) if row.tied_with else ""
    return described


def _cross_table(standings: Standings) -> str:
    meetings, ids = standings.meetings, [x.id for x in standings.standings if not x.left_out]
    if meetings is None or standings.contest:
        return ""
    met = {rival for id_ in ids for rival in meetings.rivals(id_)}
    rivals = [id_ for id_ in ids if id_ in met] + sorted(met.difference(ids))
    if not rivals or len(rivals) > _MOST_CROSSED or len(ids) > 2 * _MOST_CROSSED:
        return ""

    def cell(id_: str, rival: str) -> str:
        record = meetings.record(id_, [rival])
        return "-".join(map(str, record)) if any(record) else ""

    rows = [[id_, *(cell(id_, rival) for rival in rivals)] for id_ in ids]
    return layout(["Won-drawn-lost", *rivals], rows, "table", numeric=range(1, len(rivals) + 1))


def result_line(played: Played) -> str:
    (match, seats), results = played, []
    for seat in seats:
        score = amount(seat.score, sign=True) if seat.counts else "(does not count)"
        results.append(f"{seat.player} {score}{' (expelled)' if seat.fault else ''}")
    return f"{match}  {', '.join(results)}"


def raw_results(matches: Iterable[Played], style: str) -> str:
    """A row for each seat, in csv or json."""
    rows: list[list[Cell]] = [
        [match, x.player, number, x.score, x.fault.kind if x.fault else None, x.counts]
        for match, seats in matches
        for number, x in enumerate(seats, 1)
    ]
    if style == "csv":
        return as_csv(_SEAT_FIELDS, rows)
    return json.dumps([dict(zip(_SEAT_FIELDS, row, strict=True)) for row in rows], indent=1)
