"""How far fresh deals could move one criterion."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from .readings import Range


@dataclass(frozen=True)
class Interval:
    """The 95% interval of the number that a criterion goes by, and what that number gives."""

    ends: Callable[[float], Range]  # given n, the ends with n times as many deals
    share_at: Callable[[float], float]
    thresholds: Sequence[float] = ()  # where the points begin, end or jump
    # Each deal's share of the error, if the points follow the number smoothly. None if they jump.
    errors: Mapping[int, float] | None = None

    def shares(self, times: float) -> Range:
        one, other = map(self.share_at, self.ends(times))
        return min(one, other), max(one, other)

    def is_close(self, times: float) -> bool:
        low, high = self.ends(times)
        return low < high and any(low < each <= high for each in self.thresholds)


def in_proportion(zero: float, full: float) -> Callable[[float], float]:
    return lambda value: min(max(0, (value - zero) / (full - zero)), 1)  # 0 first, or it keeps -0.0
