"""Which of a player's matches a criterion counts, and how it sums them up."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from cutcard.league.scoring.scoring import Ledger, Match, Scoring
from cutcard.league.scoring.statistics import Estimate, Samples

from .readings import Best, Median, Reading, Result


@dataclass(frozen=True)
class Counted:
    """Which matches count, and how they are summed up. By default, the mean of them all."""

    seats: tuple[int, ...] = ()
    role: str = ""  # words for those seats, such as "as fox"
    median: bool = False
    best: int | None = None

    def under(self, scoring: Scoring) -> Scoring:
        """The key under which a summary holds these readings for that scoring."""
        return _Measure(scoring, self, scoring.needs_luck)

    def on_deals_of(self, student: Estimate, reference: Estimate, scoring: Scoring) -> Estimate:
        """A reference player's reading on one student's deals, if it has played others' too."""
        deals, samples = student.errors.keys(), Samples()
        if not (isinstance(reference, Reading) and deals and deals < reference.errors.keys()):
            return reference
        results = [each for each in reference.results if each.deal in deals]
        for each in results:
            samples.add(each.deal, each.value)
        return _Readings(scoring, self).reading(scoring.estimate(samples), results)

    @property
    def words(self) -> str:
        """What follows a score in a sentence."""
        text = f" {self.role}" if self.role else ""
        if self.best:
            return text + (f" in its best {self.best} matches" if self.best > 1 else " at its best")
        return text + (" in its median match" if self.median else "")


@dataclass(frozen=True)
class _Measure(Scoring):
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
        self._counted, self._means = counted, scoring.ledger()
        self._results: dict[str, list[Result]] = defaultdict(list)

    def add(self, match: Match) -> None:
        # A match in which the player was expelled counts like any other, at its forfeit.
        # Otherwise it could crash to be rid of a bad one.
        for seat, value in self._scoring.results(match):
            if not self._counted.seats or seat.seat in self._counted.seats:
                self._means.count(seat, value)
                self._results[seat.player].append(Result(value, seat.sample, seat.fault))

    def estimates(
        self, players: Iterable[str], ranked: Collection[str] = ()
    ) -> dict[str, Estimate]:
        means = self._means.estimates(players, ranked)
        return {id_: self.reading(mean, self._results[id_]) for id_, mean in means.items()}

    def reading(self, mean: Estimate, results: list[Result]) -> Estimate:
        bounds = self._scoring.bounds
        if results and self._counted.median:
            return Median.of(results, bounds)
        if results and self._counted.best:
            return Best.of(results, bounds, self._counted.best)
        return Reading(mean.mean, mean.errors, mean.deals, mean.unseen, results, bounds)
