"""The standings in each of the five formats."""

from __future__ import annotations

import itertools
import json
import textwrap
from collections import Counter
from collections.abc import Iterator

from cutcard.core.text import amount, count, listing
from cutcard.scoring import Scoring
from cutcard.scoring.standings import Standing, Standings

from .faults import where
from .tables import Column, as_csv, layout

_CSV_FIELDS = "rank id name matches total raw score low high expelled substituted".split()  # noqa: SIM905


def render(standings: Standings, style: str) -> str:
    rows = standings.standings
    if style == "json":
        return json.dumps(standings.to_json(), indent=1)
    ties = tied_ranks(standings)
    if style == "csv":
        cells = [
            [*(getattr(row, f) for f in _CSV_FIELDS), ties[row.id], row.student] for row in rows
        ]
        return as_csv([*_CSV_FIELDS, "tied_ranks", "student"], cells)

    scoring = standings.scored_by
    columns = {
        Column("Rank", True): [str(row.rank) for row in rows],
        Column("Id"): [row.id for row in rows],
        Column("Student"): [row.student or "" for row in rows],
        Column("Name"): [row.name for row in rows],
        Column("Matches", True): [f"{row.matches:,}" for row in rows],
        Column("Total", True): [amount(row.total) for row in rows],
        Column("Raw", True): [f"{row.raw:z,.2f}" for row in rows] if shows_raw(standings) else [],
        Column("Score", True): [scoring.show(row.score) if row.matches else "-" for row in rows],
        Column("95% interval", True): [interval(row, scoring) for row in rows],
        Column("Tied with", True): [ties[row.id] for row in rows],
        Column("Expelled", True): [str(row.expelled) for row in rows],
        Column("Substituted", True): [str(row.substituted or "") for row in rows],
    }
    columns = {column: cells for column, cells in columns.items() if any(cells)}
    table = layout(list(columns), list(zip(*columns.values(), strict=True)), style)
    if style != "table":
        return table
    title = f"{standings.name}: {standings.game}, {count(standings.matches, 'match')}"
    return "\n".join([title, "", table, "", *_key(standings), *_expulsions(standings)])


def shows_raw(standings: Standings) -> bool:
    """Whether the score is anything but the mean of what the game paid."""
    return standings.scored_by.needs_luck or not standings.scored_by.in_points


def interval(row: Standing, scoring: Scoring) -> str:
    if row.low is None or row.high is None:
        return ""
    return f"{scoring.show(row.low)} to {scoring.show(row.high)}"


def tied_ranks(standings: Standings) -> dict[str, str]:
    """For each id, the ranks that it cannot be told apart from, such as "1, 3 to 5"."""
    ranks = {row.id: row.rank for row in standings.standings}
    order = {rank: place for place, rank in enumerate(dict.fromkeys(ranks.values()))}
    described = {}
    for row in standings.standings:
        tied = enumerate(sorted({ranks[other] for other in row.tied_with} | {row.rank}))
        runs = [
            [rank for _, rank in run]
            for _, run in itertools.groupby(tied, key=lambda each: order[each[1]] - each[0])
        ]
        spans = [f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
        described[row.id] = listing(spans, 3) if row.tied_with else ""
    return described


def _key(standings: Standings) -> Iterator[str]:
    yield f"Score is {standings.scored_by.meaning(standings.points)}."
    if shows_raw(standings):
        yield f"Raw is the mean of {standings.points} a match, as they were won."
    if any(row.tied_with for row in standings.standings):
        yield "Tied with: the ranks whose scores differ from this one by no more than luck might."
    if repaired := sum(bool(row.repairs) for row in standings.standings):
        yield f"{count(repaired, 'submission')} needed repairs, which `cutcard check` lists."
    if standings.complete and any(row.low is None for row in standings.standings):
        yield "An interval needs two deals or more: raise `deals`."


def _expulsions(standings: Standings) -> Iterator[str]:
    for row in standings.standings:
        kinds = Counter(fault.kind for fault in row.faults)
        for kind, times in kinds.items():
            first = next(fault for fault in row.faults if fault.kind == kind)
            yield ""
            yield f"{row.id} was expelled from {count(times, 'match')} ({kind}), {where(first)}:"
            yield textwrap.indent(first.detail, "    ")
