"""How far fresh deals could move a whole mark. No I/O.

docs/explanation/margins.md gives the method.
"""

import math
from collections.abc import Mapping

from .rubric.criterion import Criterion, Evidence, counting
from .rubric.readings import Range, Reading, unseen_share

FEWEST_DEALS = 5  # for an estimate; with fewer, all the points that rest on them are in doubt


class _Part:
    def __init__(self, criterion: Criterion, evidence: Evidence, share: float) -> None:
        mine = evidence.estimate
        self.share, self.deals = share, mine.deals  # the share is before any `requires`
        # Fresh deals will not mend a player that was expelled from every match.
        broken = isinstance(mine, Reading) and all(each.fault for each in mine.results)
        hopeless = evidence.never_started or (broken and mine.deals >= FEWEST_DEALS and not share)
        self.interval = None if hopeless else criterion.test.interval(criterion.settings, evidence)
        self.errors = self.interval.errors if self.interval else None
        self.too_few = self.interval is not None and self.deals < FEWEST_DEALS

    def shares(self) -> Range:
        if self.interval is None:
            return self.share, self.share
        if self.too_few:
            return 0, 1
        possible = [*map(self.interval.share_at, self.interval.ends), self.share]
        return min(possible), max(possible)


class Margins:
    """One student's margins. In `criteria`, each must come after the one that it requires."""

    def __init__(
        self, criteria: list[Criterion], evidence: dict[str, Evidence], shares: dict[str, float]
    ) -> None:
        self._criteria = criteria
        self._parts = {c.name: _Part(c, evidence[c.name], shares[c.name]) for c in criteria}
        self._points = self._points_at(shares)
        # The points with every criterion at its low end, and then at its high end.
        ends = {name: part.shares() for name, part in self._parts.items()}
        self._sides = [self._points_at({name: ends[name][n] for name in ends}) for n in (0, 1)]
        smooth = {name: part for name, part in self._parts.items() if part.errors is not None}
        self._alike = {(a, b): _correlation(smooth[a], smooth[b]) for a in smooth for b in smooth}
        self.too_few = any(part.too_few for part in self._parts.values()) and self.whole() > 0

    def whole(self) -> float:
        """The whole mark's margin: the distance to the further end of its interval."""
        return max(self.each_way())

    def each_way(self) -> list[float]:
        """How far the mark could fall, and how far it could rise."""
        return [self._reach(side) for side in self._sides]

    def by_criterion(self) -> dict[str, float]:
        low, high = self._sides
        now = {name: self._points.get(name, 0) for name in self._parts}
        return {n: round(max(now[n] - low.get(n, 0), high.get(n, 0) - now[n]), 2) for n in now}

    def is_close(self, name: str) -> bool:
        """Whether its interval straddles a threshold."""
        if (interval := self._parts[name].interval) is None:
            return False
        low, high = interval.ends
        return any(low < each <= high for each in interval.thresholds)

    def _points_at(self, shares: Mapping[str, float]) -> dict[str, float]:
        """The points of each criterion whose `requires` is met at these shares."""
        return {c.name: c.points_for(shares[c.name]) for c in counting(self._criteria, shares)}

    def _reach(self, side: Mapping[str, float]) -> float:
        """Smooth moves add up as correlated errors. Jumps are added whole, since all may happen."""
        smooth, jumps = {}, 0.0
        for name, part in self._parts.items():
            move = abs(side.get(name, 0) - self._points.get(name, 0))
            if part.errors is not None and not part.too_few and name in side.keys() & self._points:
                smooth[name] = move
            else:
                jumps += move
        square = sum(smooth[a] * smooth[b] * self._alike[a, b] for a in smooth for b in smooth)
        return math.sqrt(max(square, 0)) + jumps


def _correlation(one: _Part, other: _Part) -> float:
    """The correlation of two criteria's luck over the deals, or 1 if the deals cannot show it."""
    if one is other:
        return 1
    first, second = one.errors or {}, other.errors or {}
    sizes = math.hypot(*first.values()) * math.hypot(*second.values())
    if sizes < 1e-18:
        return 1
    found = sum(error * second.get(deal, 0) for deal, error in first.items()) / sizes
    # Luck that has cancelled in a few deals need not cancel in all.
    return max(found, unseen_share(min(one.deals, other.deals)) - 1)
