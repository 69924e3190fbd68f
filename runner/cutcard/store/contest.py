"""How a contest in stages went, and where each finished run of a season left the players."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction


@dataclass(frozen=True)
class Meeting:
    """One table of a stage. A bye is a table of one."""

    ids: tuple[str, ...]
    scores: tuple[float | None, ...]  # by the league's scoring; None for a bye, or until settled
    through: tuple[str, ...] = ()  # in a knock-out, best first
    plays: tuple[int, ...] = ()  # the plan's stages in which it was played: more than one for a tie

    @property
    def points(self) -> dict[str, Fraction]:
        """The share of the others that each outscored, with a tie as half. A bye gives 1."""
        if len(self.ids) == 1:
            return {self.ids[0]: Fraction(1)}
        scores = [score or 0.0 for score in self.scores]
        # Each ties with itself, hence the one half less.
        halves = [sum((own > x) + (own >= x) for x in scores) - 1 for own in scores]
        return {
            id_: Fraction(n, 2 * len(scores) - 2) for id_, n in zip(self.ids, halves, strict=True)
        }


@dataclass(frozen=True)
class Contest:
    stages: tuple[tuple[Meeting, ...], ...]
    ranks: dict[str, int]  # best first
    ranked_by: str  # words that complete "ranks go by"
    points: dict[str, float] | None = None  # if these take the place of the scores
    # While a knock-out is unfinished.
    still_in: tuple[str, ...] = ()
    stages_to_come: int = 0  # after the one that is being played

    @property
    def is_knockout(self) -> bool:
        return bool(self.still_in) or any(table.through for table in self.tables())

    def tie_breaks(self) -> dict[str, float]:
        """The mean points of each player's opponents, in a contest that has points."""
        points = self.points or {}
        theirs: dict[str, list[float]] = defaultdict(list)
        for table in self.tables() if points else ():
            for id_ in table.ids:
                theirs[id_] += [points[other] for other in table.ids if other != id_]
        return {id_: sum(theirs[id_]) / max(len(theirs[id_]), 1) for id_ in points}

    def tables(self) -> Iterable[Meeting]:
        return (table for stage in self.stages for table in stage)


@dataclass(frozen=True)
class Night:
    """A finished run."""

    digest: str  # equal for runs of the same matches under the same scoring
    finished: str  # in ISO format
    ranks: dict[str, int]
    scores: dict[str, float]
    # What decides whether its matches add to a later run's.
    terms: str = ""  # their digest
    conditions: dict[str, str] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)  # of the entrants
