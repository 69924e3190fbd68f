"""What a class's marks add up to, and how many deals would make them surer."""

import itertools
import math
import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from cutcard.core.context import Progress
from cutcard.core.text import count, duration
from cutcard.store.store import Store

from .margins import FEWEST_DEALS, NARROW
from .mark import Grade

_MOST = 0.9  # the share of wide margins to aim for; the last few would need far more deals
_MOST_SEATS_READ = 2000


@dataclass(frozen=True)
class Spread:
    count: int = 0
    mean: float | None = None
    median: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class CriterionSpread(Spread):
    name: str = ""


@dataclass(frozen=True)
class ClassSummary(Spread):
    criteria: tuple[CriterionSpread, ...] = ()


def _figures(points: Sequence[float]) -> dict[str, Any]:
    if not points:
        return {}
    mean, median = round(statistics.fmean(points), 2), round(statistics.median(points), 2)
    return vars(Spread(len(points), mean, median, min(points), max(points)))


def points_by_criterion(grades: Sequence[Grade], index: int) -> list[float]:
    return [g.criteria[index].points for g in grades if g.criteria and g.points is not None]


def summary_of(grades: Sequence[Grade], criteria: Sequence[str]) -> ClassSummary:
    """Whoever has no mark is left out, since that is not a zero."""
    spreads = [
        CriterionSpread(name=name, **_figures(points_by_criterion(grades, index)))
        for index, name in enumerate(criteria)
    ]
    marks = [grade.points for grade in grades if grade.points is not None]
    return ClassSummary(criteria=tuple(spreads), **_figures(marks))


@dataclass(frozen=True)
class DealsAdvice:
    narrow: float  # the margin that it aims for, in points
    wide: int  # how many marks have a wider one
    too_few: bool  # there are too few deals to estimate a margin
    deals: int | None  # the league's setting that would narrow most of them
    narrowed: int  # how many of them
    seconds: float | None = None  # to play the further deals
    timed: bool = False  # whether that is by this run's pace, or just the players' own time

    @property
    def sentences(self) -> list[str]:
        if self.too_few:
            return [
                "There are too few deals to estimate a margin, so each one shown is only an "
                f"upper bound. Each student needs at least {FEWEST_DEALS} deals."
            ]
        wide = f"{count(self.wide, 'margin')} {'is' if self.wide == 1 else 'are'}"
        narrow = f"{self.narrow:g} {'point' if self.narrow == 1 else 'points'}"
        said = [f"{wide} wider than {narrow}, which is {NARROW:.0%} of the full mark."]
        if self.deals is None:
            return [*said, "No number of deals that could be played is likely to change that."]
        which = "them" if self.wide > 1 else "it"
        which = which if self.narrowed == self.wide else f"{self.narrowed} of them"
        said.append(f"About {self.deals:,} deals would bring {which} within that.")
        if self.seconds is not None:
            about = "about" if self.timed else "at least"
            said.append(f"The extra deals would take {about} {duration(max(self.seconds, 1))}.")
        return said


def advice_on_deals(grades: Sequence[Grade], out_of: float) -> DealsAdvice | None:
    """None if every margin is narrow."""
    narrow, too_few = NARROW * out_of, any(grade.too_few_deals for grade in grades)
    wide = [grade for grade in grades if (grade.margin or 0) > narrow]
    if not wide and not too_few:
        return None
    needed = sorted(grade.deals_needed for grade in wide if grade.deals_needed)
    deals = needed[math.ceil(_MOST * len(needed)) - 1] if needed and not too_few else None
    narrowed = sum(each <= (deals or 0) for each in needed)
    return DealsAdvice(round(narrow, 2), len(wide), too_few, deals, narrowed)


class Pace:
    """Times a run's matches, by standing in for its `progress`."""

    def __init__(self, progress: Progress, jobs: int) -> None:
        self._progress, self._jobs = progress, jobs
        self._seen: dict[int, float] = {}  # when so many matches were first done

    def __call__(self, doing: str, done: int, total: int) -> None:
        if doing == "matches":
            self._seen.setdefault(done, time.monotonic())
        self._progress(doing, done, total)

    def with_time(self, advice: DealsAdvice | None, deals: int, store: Store) -> DealsAdvice | None:
        if advice is None or advice.deals is None:
            return advice
        planned = store.planned()
        further = planned * (advice.deals / deals - 1)
        # Up to the first match, the time goes on starting workers.
        done = sorted(self._seen)[1:]
        if done and done[-1] - done[0] >= planned / 4:
            each = (self._seen[done[-1]] - self._seen[done[0]]) / (done[-1] - done[0])
            return replace(advice, seconds=round(further * each, 1), timed=True)
        # A regrade plays too few to go by, but the store has what the players took.
        seats = list(itertools.islice(store.seats(), _MOST_SEATS_READ))
        used = sum(usage.start + usage.total for usage in (seat.usage for seat in seats))
        each = used / len({seat.match for seat in seats}) / self._jobs
        return replace(advice, seconds=round(further * each, 1))
