"""How a contest in stages went, and where each finished run of a season left the players."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Meeting:
    """One table of a stage. A bye is a table of one."""

    ids: tuple[str, ...]
    scores: tuple[float | None, ...]  # by the league's scoring; None for a bye
    through: tuple[str, ...] = ()  # in a knock-out, best first
    plays: tuple[int, ...] = ()  # the plan's stages in which it was played: more than one for a tie


@dataclass(frozen=True)
class Contest:
    stages: tuple[tuple[Meeting, ...], ...]
    ranks: dict[str, int]  # best first
    ranked_by: str  # words that complete "ranks go by"
    points: dict[str, float] | None = None  # if these take the place of the scores


@dataclass(frozen=True)
class Night:
    """A finished run."""

    digest: str  # equal for runs of the same matches under the same scoring
    finished: str  # in ISO format
    ranks: dict[str, int]
    scores: dict[str, float]
