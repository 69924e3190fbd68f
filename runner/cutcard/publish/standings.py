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
from .tables import Column, as_csv, figure, layout

_CSV_FIELDS = "rank id name matches total raw score low high expelled substituted".split()  # noqa: SIM905
_TEXT_COLUMNS = ("Id", "Student", "Name", "Left out")
_MOST_CROSSED = 8
_MOST_SPANS, _MOST_SPANS_IN_CSV = 3, 100  # of tied ranks, that are listed one by one
_WITHIN = "within "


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
        self.season_notes = list(_season_notes(standings))


def render(standings: Standings, style: str) -> str:
    if style == "json":
        return json.dumps(standings.to_json(), indent=1)
    if style == "csv":
        return _csv(standings)
    view = StandingsView(standings)
    table = _table(view, style)
    if style != "table":
        return table
    title = f"{standings.name}: {standings.game}, {count(standings.matches, 'match')}"
    below = [*_key(view), *_cross_table(standings), *_expulsions(standings)]
    return "\n".join([title, "", *stage_lines(standings.contest), table, "", *below])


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
    columns = [Column(title, numeric=title not in _TEXT_COLUMNS) for title in titles]
    return layout(columns, [[row[title] for title in titles] for row in rows], style)


def met(row: Standing) -> int:
    """A match is a meeting with each rival at the table."""
    return sum(filter(None, (row.wins, row.draws, row.losses)))


def _season_notes(standings: Standings) -> Iterator[str]:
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


def _key(view: StandingsView) -> Iterator[str]:
    standings = view.standings
    if standings.contest:
        yield f"Ranks go by {standings.contest.ranked_by}."
    yield f"Score is {view.meaning}."
    for note in view.season_notes:
        yield textwrap.fill(note, 100)
    if view.is_swiss:
        yield "Each stage's points are in brackets. Tie-break is the mean score of its opponents."
    if view.shows_meetings:
        yield "Won, drawn and lost count meetings: a match is one with each rival at the table."
    if view.shows_raw:
        yield f"Raw is the mean of {standings.points} a match, as they were won."
    if any(row.tied_with for row in standings.standings):
        yield "Tied with: the ranks whose scores differ from this one by no more than luck might."
    if any(each.startswith(_WITHIN) for each in view.ties.values()):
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
            at = where(first.match, first)
            yield from ["", f"{row.id} was expelled from {count(times, 'match')} ({kind}), {at}:"]
            yield textwrap.indent(first.detail, "    ")
