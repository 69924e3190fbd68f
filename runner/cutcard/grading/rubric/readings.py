"""A player's results, or some of them, summed up as one number with its 95% interval.

docs/explanation/margins.md gives the method. As in the standings, the unit of sampling is a deal.
"""

import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

from cutcard.core.faults import Fault
from cutcard.course.grouping import gathered
from cutcard.league.scoring.scoring import Estimate, Ledger, Match, Samples, Scoring, t_value

Range = tuple[float, float]
_Z = 1.96
_MORE_FOR_THE_TAIL = 5


class Result(NamedTuple):
    value: float
    deal: int
    fault: Fault | None


def unseen_share(deals: int) -> float:
    """The share of all possible deals that could be unlike any of those played so far.

    This is Wilson's upper bound for something that has not happened in `deals` tries.
    """
    return _Z**2 / (deals + _Z**2)


def t_for(deals: int) -> float:
    """What turns a standard error into a margin."""
    return t_value(max(deals - 1, 1))


def luck_in(estimate: Estimate) -> float:
    """The standard error that the deals show."""
    return math.hypot(*estimate.errors.values())


@dataclass(frozen=True)
class Reading(Estimate):
    """A mean. In a subclass, `mean` is whichever number sums the results up."""

    results: Sequence[Result] = field(default=(), repr=False)
    bounds: Range = (-math.inf, math.inf)  # of a result

    @property
    def never_started(self) -> bool:
        return bool(self.results) and all(x.fault and x.fault.at_start for x in self.results)

    @property
    def ends(self) -> Range:
        """The ends of the interval."""
        least, most = self._span
        unseen = unseen_share(self.deals)
        low, high = self._ends()
        if self._has_a_floor:
            low = min(low, self.mean - unseen * (self.mean - least))
            high = max(high, self.mean + unseen * (most - self.mean))
        return max(low, self.bounds[0]), min(high, self.bounds[1])

    @property
    def _has_a_floor(self) -> bool:
        return True

    def _ends(self) -> Range:
        """Wilson's for a share. Otherwise Student's, or Wilson's on a side where that is wider."""
        low, high = self._wilson(_Z * self._error)
        margin = 0 if self._is_a_share else t_for(self.deals) * self._error
        return min(low, self.mean - margin), max(high, self.mean + margin)

    def _wilson(self, margin: float) -> Range:
        """An interval that leans towards the further end of the span, as lopsided results do."""
        least, most = self._span
        room = (self.mean - least) * (most - self.mean)
        pull = margin**2 / room if room > 0 else 0
        centre = (self.mean + pull * (least + most) / 2) / (1 + pull)
        reach = math.hypot(margin, pull * (most - least) / 2) / (1 + pull)
        return centre - reach, centre + reach

    @property
    def _is_a_share(self) -> bool:
        return math.isfinite(self.bounds[1] - self.bounds[0])

    @cached_property
    def _error(self) -> float:
        return luck_in(self)

    @cached_property
    def _span(self) -> Range:
        """The worst and the best that a deal may give."""
        if self._is_a_share:
            return self.bounds
        by_deal = gathered((each.deal, each.value) for each in self.results)
        means = list(map(statistics.fmean, by_deal.values())) or [self.mean]
        if max(means) - min(means) > 1e-9:
            return min(means), max(means)
        # Every deal scored the same, so allow for the opposite result.
        size = max(abs(self.mean), 1)
        return -size, size


@dataclass(frozen=True)
class _Ordered(Reading):
    """A reading that depends on the sorted results, such as a median."""

    @cached_property
    def _values(self) -> list[float]:
        return sorted(each.value for each in self.results)

    @property
    def _has_a_floor(self) -> bool:
        return self._values[0] == self._values[-1]


@dataclass(frozen=True)
class Median(_Ordered):
    doubt: float = 0.0  # the standard error of the share of matches that lie above it

    @classmethod
    def of(cls, results: Sequence[Result], bounds: Range) -> Self:
        values = sorted(each.value for each in results)
        median = statistics.median(values)
        above = _samples(results, lambda x: (x > median) + (x == median) / 2).estimate()
        # Ties with the median make the error look too small, so use at least a fair coin's.
        doubt = max(luck_in(above), 0.5 / math.sqrt(len(values)))
        low, high = _around_middle(values, _Z * doubt)
        errors = above.times((high - low) / (2 * _Z * doubt)).errors
        return cls(median, errors, above.deals, 0.0, results, bounds, doubt)

    def _ends(self) -> Range:
        return _around_middle(self._values, _Z * self.doubt)


def _around_middle(values: Sequence[float], share: float) -> Range:
    """The values that lie that share of them below and above the median."""
    place = max(math.floor(len(values) * (0.5 - share)), 0)
    return values[place], values[-1 - place]


@dataclass(frozen=True)
class Best(_Ordered):
    tail: int = 1  # how many of the results its error rests on

    @classmethod
    def of(cls, results: Sequence[Result], bounds: Range, best: int) -> Self:
        values = sorted((each.value for each in results), reverse=True)
        # The best few are too few to show their own spread, so it is taken from a few more.
        best, tail = min(best, len(values)), min(best + _MORE_FOR_THE_TAIL, len(values))
        cut = values[min(tail, len(values) - 1)]
        excess = _samples(results, lambda x: max(x - cut, 0)).estimate()
        errors = excess.times(len(values) / math.sqrt(tail * best)).errors
        mean = statistics.fmean(values[:best])
        return cls(mean, errors, excess.deals, 0.0, results, bounds, tail)

    def _ends(self) -> Range:
        """More deals do not narrow it, since it still rests on as few matches."""
        margin = t_for(min(self.tail, self.deals)) * self._error
        # Deals that brought out no high score make both the mean and its error too small.
        return self.mean - margin, self.mean + margin * (1 + 1 / math.sqrt(self.tail))


def _samples(results: Sequence[Result], change: Callable[[float], float] = float) -> Samples:
    samples = Samples()
    for each in results:
        samples.add(each.deal, change(each.value))
    return samples


@dataclass(frozen=True)
class Counted:
    """Which matches count, and how they are summed up. By default, the mean of them all."""

    seats: tuple[int, ...] = ()
    role: str = ""  # words for those seats, such as "as fox"
    median: bool = False
    best: int | None = None

    def reading(self, results: Sequence[Result], scoring: Scoring) -> Estimate:
        if results and self.median:
            return Median.of(results, scoring.bounds)
        if results and self.best:
            return Best.of(results, scoring.bounds, self.best)
        mean = scoring.estimate(_samples(results))
        return Reading(mean.mean, mean.errors, mean.deals, mean.unseen, results, scoring.bounds)

    def on_deals_of(self, student: Estimate, reference: Estimate, scoring: Scoring) -> Estimate:
        """A reference player's reading on one student's deals, if it has played others' too."""
        deals = student.errors.keys()
        if not (isinstance(reference, Reading) and deals and deals < reference.errors.keys()):
            return reference
        return self.reading([each for each in reference.results if each.deal in deals], scoring)

    @property
    def words(self) -> str:
        """What follows a score in a sentence."""
        text = f" {self.role}" if self.role else ""
        if self.best:
            return text + (f" in its best {self.best} matches" if self.best > 1 else " at its best")
        return text + (" in its median match" if self.median else "")


@dataclass(frozen=True)
class Measure(Scoring):
    """A scoring with only some matches counted, which the one pass over the store computes too."""

    scoring: Scoring
    counted: Counted
    needs_luck: bool

    def can_read(self, match: Match) -> bool:
        return self.scoring.can_read(match)

    def ledger(self) -> Ledger:
        return _Readings(self.scoring, self.counted)


class _Readings(Ledger):
    def __init__(self, scoring: Scoring, counted: Counted) -> None:
        super().__init__(scoring)
        self._counted = counted
        self._results: dict[str, list[Result]] = defaultdict(list)

    def add(self, match: Match) -> None:
        # A match in which the player was expelled counts like any other, at its forfeit.
        # Otherwise it could crash to be rid of a bad one.
        for seat, value in self._scoring.results(match):
            is_wanted = not self._counted.seats or seat.seat in self._counted.seats
            if is_wanted and self._scoring.counts(seat):
                self._results[seat.player].append(Result(value, seat.sample, seat.fault))

    def estimates(
        self, players: Iterable[str], ranked: Collection[str] = ()
    ) -> dict[str, Estimate]:
        return {id_: self._counted.reading(self._results[id_], self._scoring) for id_ in players}
