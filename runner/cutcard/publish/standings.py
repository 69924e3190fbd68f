"""The standings in each of the five formats."""

from __future__ import annotations

import itertools
import json
import textwrap
from collections import Counter
from collections.abc import Iterator

from cutcard.core.text import amount, count, listing
from cutcard.league.scoring.scoring import Scoring
from cutcard.league.scoring.standings import Standing, Standings

from .faults import where
from .stages import stage_lines
from .tables import Column, as_csv, layout

_CSV_FIELDS = "rank id name matches total raw score low high expelled substituted".split()  # noqa: SIM905
_MOST_CROSSED = 8
_MOST_SPANS, _MOST_SPANS_IN_CSV = 3, 100  # of tied ranks, that are listed one by one
_WITHIN = "within "


def render(standings: Standings, style: str) -> str:
    rows = standings.standings
    if style == "json":
        return json.dumps(standings.to_json(), indent=1)
    ties = tied_ranks(standings, _MOST_SPANS_IN_CSV if style == "csv" else _MOST_SPANS)
    if style == "csv":
        cells = [
            [*(getattr(row, f) for f in _CSV_FIELDS), ties[row.id], row.student] for row in rows
        ]
        more = ["wins", "draws", "losses", "group"] if standings.meetings else []
        more += ["tie_break", "byes"] if has_points(standings) else []
        more += ["still_in"] if any(row.still_in for row in rows) else []
        more += ["nights"] if standings.season else []
        more += ["left_out"] if any(row.left_out for row in rows) else []
        for row, own in zip(rows, cells, strict=True):
            own += [getattr(row, name) for name in more]
        return as_csv([*_CSV_FIELDS, "tied_ranks", "student", *more], cells)

    scoring = standings.scored_by
    are_apart = any(row.group > 1 for row in rows)
    columns = {
        Column("Group", True): [
            "" if row.left_out else str(row.group) for row in rows if are_apart
        ],
        Column("Rank", True): [place(row) for row in rows],
        Column("Moved", True): [movement(row) for row in rows if has_moves(standings)],
        Column("Id"): [row.id for row in rows],
        Column("Student"): [row.student or "" for row in rows],
        Column("Name"): [row.name for row in rows],
        Column("Nights", True): [str(row.nights) for row in rows if standings.season],
        Column("Matches", True): [f"{row.matches:,}" for row in rows],
        Column("Byes", True): [str(row.byes or "") for row in rows if has_points(standings)],
        Column("Meetings", True): [f"{met(row):,}" for row in rows]
        if shows_meetings(standings)
        else [],
        Column("Won", True): [f"{row.wins:,}" for row in rows if standings.meetings],
        Column("Drawn", True): [f"{row.draws:,}" for row in rows if standings.meetings],
        Column("Lost", True): [f"{row.losses:,}" for row in rows if standings.meetings],
        Column("Total", True): [amount(row.total) for row in rows if not standings.meetings],
        Column("Raw", True): [f"{row.raw:z,.2f}" for row in rows] if shows_raw(standings) else [],
        Column("Score", True): [scoring.show(row.score) if row.matches else "-" for row in rows],
        Column("Tie-break", True): [
            "" if x.tie_break is None else scoring.show(x.tie_break) for x in rows
        ],
        Column("95% interval", True): [interval(row, scoring) for row in rows],
        Column("Tied with", True): [ties[row.id] for row in rows],
        Column("Expelled", True): [str(row.expelled) for row in rows],
        Column("Substituted", True): [str(row.substituted or "") for row in rows],
        Column("Left out"): [row.left_out or "" for row in rows],
    }
    columns = {column: cells for column, cells in columns.items() if any(cells)}
    table = layout(list(columns), list(zip(*columns.values(), strict=True)), style)
    if style != "table":
        return table
    title = f"{standings.name}: {standings.game}, {count(standings.matches, 'match')}"
    below = [*_key(standings, ties), *_cross_table(standings), *_expulsions(standings)]
    return "\n".join([title, "", *stage_lines(standings), table, "", *below])


def shows_raw(standings: Standings) -> bool:
    """Whether the score is anything but the mean of what the game paid."""
    scoring = standings.scored_by
    return not standings.meetings and (scoring.needs_luck or not scoring.in_points)


def met(row: Standing) -> int:
    """A match is a meeting with each rival at the table."""
    return sum(filter(None, (row.wins, row.draws, row.losses)))


def shows_meetings(standings: Standings) -> bool:
    """Whether wins, draws and losses add up to something other than the matches."""
    return bool(standings.meetings) and any(met(x) != x.matches for x in standings.standings)


def has_points(standings: Standings) -> bool:
    return bool(standings.contest and standings.contest.points)


def season_notes(standings: Standings) -> Iterator[str]:
    if season := standings.season:
        yield (
            f"The season has {count(season.nights, 'night')} so far, and a submission that changes "
            "starts afresh. Each rival counts once, however often it was met, and scores allow for "
            "the rivals that were not."
        )
        if season.unlike_runs:
            yield (
                f"It leaves out {count(season.unlike_runs, 'run')} with other settings: "
                f"there was a change to {listing(season.changes)}."
            )


def has_moves(standings: Standings) -> bool:
    return any(row.previous_rank is not None or row.is_back for row in standings.standings)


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
            spans = [f"{_WITHIN}{runs[0][0]} to {runs[-1][-1]}"]
        described[row.id] = ", ".join(spans) if row.tied_with else ""
    return described


def _key(standings: Standings, ties: dict[str, str]) -> Iterator[str]:
    if standings.contest:
        yield f"Ranks go by {standings.contest.ranked_by}."
    yield f"Score is {standings.scored_by.meaning(standings.points)}."
    for note in season_notes(standings):
        yield textwrap.fill(note, 100)
    if has_points(standings):
        yield "Each stage's points are in brackets. Tie-break is the mean score of its opponents."
    if shows_meetings(standings):
        yield "Won, drawn and lost count meetings: a match is one with each rival at the table."
    if shows_raw(standings):
        yield f"Raw is the mean of {standings.points} a match, as they were won."
    if any(row.tied_with for row in standings.standings):
        yield "Tied with: the ranks whose scores differ from this one by no more than luck might."
    if any(each.startswith(_WITHIN) for each in ties.values()):
        yield "Within: only some of that range. `--format csv` lists which."
    if repaired := sum(bool(row.repairs) for row in standings.standings):
        yield f"{count(repaired, 'submission')} needed repairs, which `cutcard check` lists."
    if (
        standings.complete
        and not (standings.contest and standings.contest.ranks)
        and any(row.low is None and row.matches for row in standings.standings)
    ):
        yield "An interval needs two deals or more: raise `deals`."


def _cross_table(standings: Standings) -> Iterator[str]:
    meetings, ids = standings.meetings, [x.id for x in standings.standings if not x.left_out]
    if meetings is None or standings.contest:
        return
    met = {rival for id_ in ids for rival in meetings.rivals(id_)}
    rivals = [id_ for id_ in ids if id_ in met] + sorted(met.difference(ids))
    if not rivals or len(rivals) > _MOST_CROSSED or len(ids) > 2 * _MOST_CROSSED:
        return

    def cell(id_: str, rival: str) -> str:
        record = meetings.record(id_, [rival])
        return "-".join(map(str, record)) if any(record) else ""

    columns = [Column("Won-drawn-lost"), *(Column(rival, True) for rival in rivals)]
    yield ""
    yield layout(columns, [[id_, *(cell(id_, rival) for rival in rivals)] for id_ in ids], "table")


def _expulsions(standings: Standings) -> Iterator[str]:
    for row in standings.standings:
        if row.left_out:
            yield ""
            yield f"{row.id} was left out, since it did not start in trial {row.faults[0].match}:"
            yield textwrap.indent(row.faults[0].detail, "    ")
            continue
        kinds = Counter(fault.kind for fault in row.faults)
        for kind, times in kinds.items():
            first = next(fault for fault in row.faults if fault.kind == kind)
            yield ""
            yield f"{row.id} was expelled from {count(times, 'match')} ({kind}), {where(first)}:"
            yield textwrap.indent(first.detail, "    ")
