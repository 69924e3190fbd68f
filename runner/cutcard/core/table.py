"""The state of a match that a game and the referee share."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

from . import seeds
from .mistakes import Mistake, Mistakes

T = TypeVar("T")


@dataclass(frozen=True)
class Setup:
    """What is the same for every match of a league."""

    seats: int
    rounds: int
    chips: int
    rules: dict[str, Any]  # every option of the game, as JSON values


class Table:
    """One match, as its game sees it: the settings, the shuffles and the score."""

    def __init__(self, setup: Setup, rules: Any, deal: str) -> None:
        self.seats = range(1, setup.seats + 1)
        self.rounds = setup.rounds
        self.chips = setup.chips
        self.rules = rules  # an instance of the game's Rules
        self.round = 0
        self.expelled: set[int] = set()  # only the referee adds to it
        self.scores: dict[int, float] = dict.fromkeys(self.seats, 0)
        self.wants_luck = False
        self.coached: Collection[int] = ()  # the seats whose mistakes are wanted
        self._luck = dict.fromkeys(self.seats, 0.0)
        self._mistakes = {seat: Mistakes() for seat in self.seats}
        self._scores_before_round = dict(self.scores)
        self._luck_before_round = dict(self._luck)
        self._deal = deal

    def begin_round(self) -> int:
        """Start the next round, and give its number. The first is 1."""
        self._scores_before_round = dict(self.scores)
        self._luck_before_round = dict(self._luck)
        self.round += 1
        return self.round

    def pay(self, seat: int, change: float) -> None:
        """Add to a seat's score."""
        self.scores[seat] += change

    def add_luck(self, seat: int, amount: float) -> None:
        """Add to what is taken off a seat's adjusted score. Its expectation must be zero."""
        self._luck[seat] += amount

    def add_mistake(self, seat: int, mistake: Mistake) -> None:
        self._mistakes[seat].add(mistake)

    def shuffled(self, items: Iterable[T], *key: str | int) -> list[T]:
        """`items` in an order that depends on the deal, the round's number and `key` alone.

        What players did earlier has no effect on it, so the rotations of a deal stay in step.
        Give each shuffle within one round a key of its own.
        """
        return seeds.shuffled(items, self._deal, self.round, *key)
