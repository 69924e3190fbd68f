"""The deals that a gauntlet's entrants play after the first, and how many each has had.

They are played outside the plan, and join it at the end. A run that is stopped before then leaves
the standings whole, and the next one finds its matches in the store.
"""

import itertools
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace

from cutcard.course.grouping import gathered
from cutcard.store.store import Fixture

from .plan import Plan
from .results_folder import ResultsFolder
from .runner import scored
from .scoring.scoring import Match


class FurtherDeals:
    def __init__(self, folder: ResultsFolder, plan: Plan, luck: bool, again: Collection[str]):
        self.folder, self._plan, self._luck = folder, plan, luck
        league, history = folder.runner.league, folder.store.history
        # Whatever plays a student's first deal again, such as new files, starts their count anew.
        first = gathered((plan.tables[x.table][0], x.match) for x in plan.fixtures(range(1)))
        self._rows = {x.id: history.deals(first[x.id]) for x in league.contestants if x.ranked}
        self.deals = {id_: row.get() or league.deals for id_, row in self._rows.items()}
        self.new = {id_ for id_, row in self._rows.items() if id_ in again or not row.get()}
        self.failed: set[str] = set()  # those who may have made the game fail. They play no further

    def fixtures(self) -> Iterator[Fixture]:
        first = dict.fromkeys(self.deals, self.folder.runner.league.deals)
        return (each for _, own in self._plan.further(first, self.deals) for each in own)

    def play(self, wanted: Mapping[str, int], in_time: Callable[[], bool]) -> Iterator[Match]:
        """Bring each entrant in turn up to so many deals, and give the matches that now count.

        A step counts only if all of it ends in time, or a player could choose which of its matches
        count by being slow in the others.
        """
        folder, store = self.folder, self.folder.store
        steps = dict(self._plan.further(self.deals, wanted))
        unplayed = [x for own in steps.values() for x in own if not store.holds(x.match)]
        late, failures = {each.match for each in unplayed}, {}
        specs = (
            replace(self._plan.spec(each, self._luck), answers=store.answers_in(each.match))
            for each in itertools.takewhile(lambda _: in_time(), unplayed)
        )
        for batch in folder.runner.play_all(specs):
            for failure in folder.keep(batch):
                failures[failure.id] = failure.suspects
                if not failure.by_game:
                    scored(failure)  # which raises
            if in_time():
                late -= {each.id for each in batch}
        for id_, own in steps.items():
            if any(each.match in late for each in own):
                return
            self.deals[id_] = wanted[id_]
            self.failed.update(*(failures.get(each.match, ()) for each in own))
            yield from store.unplanned(each for each in own if each.match not in failures)

    def remember(self) -> None:
        """From now on, a regrade plays these deals and no more."""
        with self.folder.store.writing():
            for id_ in self.deals.keys() - self.failed:
                self._rows[id_].set(self.deals[id_])
