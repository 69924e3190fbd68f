"""The results of matches, as a list to read or as rows for another program."""

import json
from collections.abc import Iterable, Sequence

from cutcard.core.text import amount
from cutcard.match.result import SeatResult
from cutcard.store.store import SeatRow

from .tables import Cell, as_csv

Played = tuple[str, Sequence[SeatRow | SeatResult]]  # a match's id, and its seats in order
_FIELDS = ("match", "id", "seat", "score", "fault")


def result_line(played: Played) -> str:
    match, seats = played
    return f"{match}  {', '.join(f'{seat.player} {_result(seat)}' for seat in seats)}"


def _result(seat: SeatRow | SeatResult) -> str:
    score = amount(seat.score, sign=True) if seat.counts else "(does not count)"
    return f"{score} (expelled)" if seat.fault else score


def raw_results(matches: Iterable[Played], style: str) -> str:
    """A row for each seat, in csv or json."""
    rows: list[list[Cell]] = [
        [match, x.player, number, x.score if x.counts else None, x.fault.kind if x.fault else None]
        for match, seats in matches
        for number, x in enumerate(seats, 1)
    ]
    if style == "csv":
        return as_csv(_FIELDS, rows)
    return json.dumps([dict(zip(_FIELDS, row, strict=True)) for row in rows], indent=1)
