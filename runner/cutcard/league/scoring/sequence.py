"""An interval for a mean that holds however often it is looked at.

It is the asymptotic confidence sequence of Waudby-Smith, Arbour, Sinha, Kennedy and Ramdas,
"Time-uniform central limit theory and asymptotic confidence sequences" (2024), whose boundary is
Robbins's normal mixture, as in Howard, Ramdas, McAuliffe and Sekhon (2021).
"""

from __future__ import annotations

import math
from typing import Literal

Verdict = Literal["first", "second", "same", "unsettled"]

_ERROR = 0.04  # under the 5% that we promise, since the theory holds only in the limit
_FEWEST = 10  # deals, before there is any verdict
_TIGHTEST_AT = 100
_MIXTURE = (-2 * math.log(_ERROR) + math.log(1 - 2 * math.log(_ERROR))) / _TIGHTEST_AT


class Difference:
    """Between two players' scores on the same deals."""

    def __init__(self, most: float = math.inf) -> None:
        self._most = most  # that two scores can differ by
        self.deals = 0
        self.mean = 0.0
        self._squares = 0.0
        self._lowest, self._highest = math.inf, -math.inf
        self._widest = 0.0

    def add(self, first: float, second: float, at_stake: float = 0.0) -> None:
        """`at_stake` is how much more one of them bet, all of which a rare deal could win."""
        self._widest = max(self._widest, abs(at_stake))
        self.deals += 1
        surprise = first - second - self.mean
        self.mean += surprise / self.deals
        self._squares += surprise * (first - second - self.mean)
        self._lowest = min(self._lowest, first, second)
        self._highest = max(self._highest, first, second)

    def interval(self) -> tuple[float, float] | None:
        deals = self.deals
        if deals < 2:
            return None
        # A rare large difference may not have come yet, so the variance counts one that spans
        # all the scores so far. Without it, a quiet start would be taken for certainty.
        unseen = max(self._highest - self._lowest, self._widest)
        variance = (self._squares + unseen**2) / deals
        spread = deals * _MIXTURE + 1
        boundary = 2 * spread / (deals**2 * _MIXTURE) * math.log(math.sqrt(spread) / _ERROR)
        margin = math.sqrt(variance * boundary)
        return max(self.mean - margin, -self._most), min(self.mean + margin, self._most)

    def verdict(self, margin: float) -> Verdict:
        interval = self.interval()
        if interval is None or self.deals < _FEWEST:
            return "unsettled"
        low, high = interval
        if low > 0 or high < 0:
            return "first" if low > 0 else "second"
        return "same" if margin > 0 and -margin <= low and high <= margin else "unsettled"
