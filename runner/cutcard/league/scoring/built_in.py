"""The scorings that come with cutcard, given through the same hook as a plugin's."""

import sys
from collections.abc import Iterable

from cutcard.core import Game, hookimpl
from cutcard.match.kinds import kind_of
from cutcard.plugins import Registry

from .scoring import Match, Scoring
from .wins import Rating, Wins


class Raw(Scoring):
    name = "chips"
    in_points = True

    def values(self, match: Match) -> Iterable[float]:
        return [seat.score for seat in match]


class LuckAdjusted(Scoring):
    name = "luck_adjusted"
    needs_luck = True
    in_points = True

    def meaning(self, points: str) -> str:
        return f"the mean of {points} a match, less luck"

    def objection(self, game: Game, seats: int) -> str | None:
        return kind_of(game).why_no_luck()

    def values(self, match: Match) -> Iterable[float]:
        return [seat.score - (seat.luck or 0.0) for seat in match]


class PerBet(Scoring):
    name = "per_bet"
    needs_luck = True
    digits = 4

    def unit(self, points: str) -> str:
        return "bets a round"

    def meaning(self, points: str) -> str:
        return "the mean of what a round won, less luck, divided by that round's first bet"

    def objection(self, game: Game, seats: int) -> str | None:
        return f"{game.name} does not report its stakes" if game.missed_round is None else None

    def can_read(self, match: Match) -> bool:
        return match[0].stakes is not None

    def values(self, match: Match) -> Iterable[float]:
        return [seat.stakes.per_bet for seat in match if seat.stakes]


class StagePoints(Scoring):
    """What a Swiss contest's standings show. No league file names it."""

    name = "stages"
    bounds = (0.0, 1.0)
    digits = 3

    def unit(self, points: str) -> str:
        return "points a stage"

    def meaning(self, points: str) -> str:
        return "the mean over the stages of the share of its table that it outscored; a bye gives 1"


@hookimpl
def cutcard_scorings() -> list[Scoring]:
    return [Raw(), LuckAdjusted(), PerBet(), Wins(), Rating()]


def scorings_in(registry: Registry) -> dict[str, Scoring]:
    return registry.collect("cutcard_scorings", [sys.modules[__name__]])
