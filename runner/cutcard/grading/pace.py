"""How long further deals would take to play."""

from __future__ import annotations

import itertools
import time
from dataclasses import replace

from cutcard.core.context import Progress
from cutcard.store.store import Store

from .overview import DealsAdvice

_MOST_SEATS_READ = 2000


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
