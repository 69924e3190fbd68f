"""A player's results summed up as one number: their mean, their median, or the mean of the best."""

from __future__ import annotations

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from cutcard.core.faults import Fault
from cutcard.scoring.statistics import Estimate, Samples

Range = tuple[float, float]


class Result(NamedTuple):
    value: float
    deal: int
    fault: Fault | None


@dataclass(frozen=True)
class Reading(Estimate):
    """Its `mean` is whichever number sums the results up."""

    results: Sequence[Result] = field(default=(), repr=False)
    bounds: Range = (-math.inf, math.inf)  # of a result

    @property
    def never_started(self) -> bool:
        return bool(self.results) and all(x.fault and x.fault.at_start for x in self.results)


class Mean(Reading):
    pass


class Median(Reading):
    @classmethod
    def of(cls, results: Sequence[Result], bounds: Range) -> Median:
        median = statistics.median(each.value for each in results)
        mean = _mean_of(results, lambda value: value)
        return cls(median, mean.errors, mean.deals, 0.0, results, bounds)


class Best(Reading):
    @classmethod
    def of(cls, results: Sequence[Result], bounds: Range, best: int) -> Best:
        values = sorted((each.value for each in results), reverse=True)
        mean = _mean_of(results, lambda value: value)
        return cls(statistics.fmean(values[:best]), mean.errors, mean.deals, 0.0, results, bounds)


def _mean_of(results: Sequence[Result], change: Callable[[float], float]) -> Estimate:
    samples = Samples()
    for each in results:
        samples.add(each.deal, change(each.value))
    return samples.estimate()
