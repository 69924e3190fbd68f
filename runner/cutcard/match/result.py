"""What a match leaves behind."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from cutcard.core import Mistake
from cutcard.core.faults import Fault, Substitutions
from cutcard.core.table import Stakes


@dataclass(frozen=True)
class Usage:
    """How near a seat came to its limits, in seconds and bytes."""

    start: float = 0.0
    slowest_move: float = 0.0
    total: float = 0.0  # CPU time and sleep, after start-up
    memory: int = 0
    kept_waiting: float = 0.0  # for a core, if it had no clock of its own to hide that

    @classmethod
    def peak(cls, usages: Iterable[Self]) -> Self:
        return cls(*map(max, zip(*(vars(each).values() for each in usages), strict=True)))


@dataclass(frozen=True)
class SeatResult:
    player: str  # the entrant's id
    name: str | None  # what it called itself, if it got that far
    score: float
    fault: Fault | None = None
    substitutions: Substitutions | None = None
    usage: Usage = Usage()
    log: str = ""
    luck: float | None = None  # None until it has been measured
    mistakes: tuple[Mistake, ...] = ()
    stakes: Stakes | None = None  # measured with the luck, where the game reports them
    counts: bool = True  # under the scoring of the league that stored it


@dataclass(frozen=True)
class MatchResult:
    id: str
    deal: str
    seats: tuple[SeatResult, ...]
    moves: bytes
    guards: tuple[str, ...]
