"""The geometry of the charts, in percentages. The templates draw them as inline SVG."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_MOST_POINTS = 300


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    ticks: tuple[float, ...]

    @classmethod
    def around(cls, values: Iterable[float], ticks: int = 4) -> "Scale":
        """Round ends that take in zero and all of `values`."""
        everything = [0.0, *values]
        low, high = min(everything), max(everything)
        rough = (high - low or 1) / ticks
        power = 10 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        first = math.floor(low / step)
        last = max(math.ceil(high / step), first + 1)
        return cls(first * step, last * step, tuple(n * step for n in range(first, last + 1)))

    def x(self, value: float) -> float:
        return round(min(max((value - self.low) / (self.high - self.low), 0), 1) * 100, 2)

    def y(self, value: float) -> float:
        return round(100 - self.x(value), 2)


def without_outliers(values: Sequence[float]) -> list[float]:
    """Those that a scale should fit. One forfeit would otherwise squash a whole class to a dot."""
    ordered = sorted(values)
    if len(ordered) < 4:
        return ordered
    low, high = ordered[len(ordered) // 4], ordered[-1 - len(ordered) // 4]
    reach = 6 * (high - low) or math.inf
    return [value for value in ordered if low - reach <= value <= high + reach]


def line(values: Sequence[float], length: int, scale: Scale) -> str:
    """The points of a polyline through `values`, on an axis that has room for `length` steps."""
    step = math.ceil(len(values) / _MOST_POINTS)
    indexes = sorted({*range(0, len(values), step), len(values) - 1})
    return " ".join(f"{100 * n / max(length, 1):.2f},{scale.y(values[n])}" for n in indexes)


def bars(values: Sequence[float], scale: Scale) -> str:
    """A path with a bar from zero for each value."""
    width = 100 / len(values)
    return "".join(
        f"M{(n + 0.1) * width:.3f} {scale.y(0)}V{scale.y(value)}h{0.8 * width:.3f}V{scale.y(0)}z"
        for n, value in enumerate(values)
    )


def rank_line(ranks: Sequence[int | None], last: int) -> str:
    """A path with rank 1 at the top, which breaks where a run was missed."""
    steps = []
    for n, rank in enumerate(ranks):
        if rank:
            point = f"{100 * n / (len(ranks) - 1):.4g} {100 * (rank - 1) / max(last - 1, 1):.0f}"
            steps.append(f"L{point}" if n and ranks[n - 1] else f"M{point}h0")
    return "".join(steps)
