"""The figures on a player's page."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import NamedTuple

from cutcard.core.faults import Fault
from cutcard.league.scoring.scoring import Scoring
from cutcard.match.result import SeatResult
from cutcard.store.store import SeatRow


@dataclass
class Meeting:
    """How one player fared against another, over the matches that they shared."""

    matches: int = 0
    ahead: int = 0
    behind: int = 0
    total_lead: float = 0.0

    @property
    def lead(self) -> float:
        return self.total_lead / self.matches


class Curve(NamedTuple):
    """A seat's score at the start and after each round. An expulsion ends it, at the forfeit."""

    match: str
    scores: list[float]
    fault: Fault | None

    @classmethod
    def of(cls, match: str, seat: SeatResult, after_rounds: list[float]) -> Curve:
        if seat.fault is None:
            return cls(match, after_rounds, None)
        return cls(match, [*(after_rounds[: seat.fault.round] or [0]), seat.score], seat.fault)


@dataclass
class Record:
    rows: list[SeatRow] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)  # one for each row
    meetings: dict[str, Meeting] = field(default_factory=dict)
    curves: list[Curve] = field(default_factory=list)

    def add(self, own: SeatRow, table: Sequence[SeatRow], values: Sequence[float]) -> None:
        self.rows.append(own)
        self.scores.append(values[own.seat - 1])
        self.meet(own, table, values)

    def meet(self, own: SeatRow, table: Sequence[SeatRow], values: Sequence[float]) -> None:
        rivals: dict[str, list[float]] = {}  # one opponent may fill several seats
        for other in table:
            if other.player != own.player:
                rivals.setdefault(other.player, []).append(values[other.seat - 1])
        for rival, scores in rivals.items():
            lead = values[own.seat - 1] - sum(scores) / len(scores)
            meeting = self.meetings.setdefault(rival, Meeting())
            meeting.matches += 1
            meeting.ahead += lead > 1e-9
            meeting.behind += lead < -1e-9
            meeting.total_lead += lead

    def by_seat(self) -> list[tuple[int, int, float]]:
        """Each seat, the matches played in it, and their mean score."""
        scores: dict[int, list[float]] = {}
        for row, score in zip(self.rows, self.scores, strict=True):
            scores.setdefault(row.seat, []).append(score)
        return [(seat, len(scores[seat]), fmean(scores[seat])) for seat in sorted(scores)]


def records(
    ranked: Iterable[str],
    tables: Iterable[Sequence[SeatRow]],
    earlier: Iterable[Sequence[SeatRow]],
    scoring: Scoring,
) -> dict[str, Record]:
    """The matches of `earlier` runs count head to head, but are too many to list."""
    found = {id_: Record() for id_ in ranked}
    for matches, note in [(tables, Record.add), (earlier, Record.meet)]:
        for table in filter(scoring.can_read, matches):
            values = list(scoring.values(table))
            for row in table:
                if row.player in found and row.counts:
                    note(found[row.player], row, table, values)
    return found
