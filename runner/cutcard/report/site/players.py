"""The figures on a player's page."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from cutcard.match.result import Usage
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


@dataclass
class Record:
    adjusted: bool
    rows: list[SeatRow] = field(default_factory=list)
    meetings: dict[str, Meeting] = field(default_factory=dict)
    curves: list[tuple[str, list[float]]] = field(default_factory=list)  # net chips, by match

    def score(self, row: SeatRow) -> float:
        return row.scored(self.adjusted)

    def add(self, own: SeatRow, table: Sequence[SeatRow]) -> None:
        self.rows.append(own)
        rivals: dict[str, list[float]] = {}  # one opponent may fill several seats
        for other in table:
            if other.player != own.player:
                rivals.setdefault(other.player, []).append(self.score(other))
        for rival, scores in rivals.items():
            lead = self.score(own) - sum(scores) / len(scores)
            meeting = self.meetings.setdefault(rival, Meeting())
            meeting.matches += 1
            meeting.ahead += lead > 1e-9
            meeting.behind += lead < -1e-9
            meeting.total_lead += lead

    def by_seat(self) -> list[tuple[int, int, float]]:
        """Each seat, the matches played in it, and their mean score."""
        scores: dict[int, list[float]] = {}
        for row in self.rows:
            scores.setdefault(row.seat, []).append(self.score(row))
        return [(seat, len(scores[seat]), fmean(scores[seat])) for seat in sorted(scores)]

    def peak_usage(self) -> Usage:
        return Usage.peak(row.usage for row in self.rows)


def records(
    ranked: Iterable[str], tables: Iterable[Sequence[SeatRow]], adjusted: bool
) -> dict[str, Record]:
    found = {id_: Record(adjusted) for id_ in ranked}
    for table in tables:
        for row in table:
            if row.player in found:
                found[row.player].add(row, table)
    return found
