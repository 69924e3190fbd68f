"""Decisions that cost a player something, for coaching."""

from collections.abc import Iterable
from typing import NamedTuple

from .text import count


class Mistake(NamedTuple):
    what: str  # "stood on soft 17 against a 6"
    better: str  # "doubling"
    cost: float  # in the game's `cost_unit`
    times: int = 1  # where several are added up, `cost` is their total

    def sentence(self, unit: str) -> str:
        each = f"{self.cost / self.times:.2f} {unit}"
        if self.times > 1:
            each += " each time"
        return f"{self.what}, {count(self.times, 'time')}; {self.better} gains {each}"


class Mistakes:
    """Adds like mistakes together."""

    def __init__(self) -> None:
        self._totals: dict[tuple[str, str], tuple[float, int]] = {}

    def add(self, mistake: Mistake) -> None:
        what, better, cost, times = mistake
        cost_so_far, times_so_far = self._totals.get((what, better), (0.0, 0))
        self._totals[what, better] = (cost_so_far + cost, times_so_far + times)

    def extend(self, mistakes: Iterable[Mistake]) -> None:
        for mistake in mistakes:
            self.add(mistake)

    def costliest(self, most: int | None = None) -> tuple[Mistake, ...]:
        found = [Mistake(*key, round(cost, 4), n) for key, (cost, n) in self._totals.items()]
        return tuple(sorted(found, key=lambda each: (-each.cost, each))[:most])
