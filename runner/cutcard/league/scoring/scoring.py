"""What a scoring provides, and the means with 95% intervals that it gives.

The unit of sampling is a deal with all its rotations. Its matches share their cards, so treated
as independent they would give intervals that are far too narrow.

`Difference` is the asymptotic confidence sequence of Waudby-Smith, Arbour, Sinha, Kennedy and
Ramdas, "Time-uniform central limit theory and asymptotic confidence sequences" (2024), whose
boundary is Robbins's normal mixture, as in Howard, Ramdas, McAuliffe and Sekhon (2021).
"""

import json
import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import NormalDist
from typing import Literal

from cutcard.core import Game
from cutcard.league.settings.keys import Part
from cutcard.league.settings.nodes import Node
from cutcard.match.hosted.game import BY_WINS
from cutcard.store.store import SeatRow

Verdict = Literal["first", "second", "same", "unsettled"]

_ERROR = 0.04  # under the 5% that we promise, since the theory holds only in the limit
_FEWEST = 10  # deals, before there is any verdict
_TIGHTEST_AT = 100
_MIXTURE = (-2 * math.log(_ERROR) + math.log(1 - 2 * math.log(_ERROR))) / _TIGHTEST_AT
Match = Sequence[SeatRow]


@dataclass(frozen=True)
class Estimate:
    """A mean, and each deal's share of its error. The shares' squares add up to its variance.

    Keeping the shares lets luck that two players had in common cancel when they are compared.
    """

    mean: float
    errors: dict[int, float]
    deals: int
    unseen: float = 0.0  # a further error, shared with nobody, for what has not happened yet

    @property
    def standard_error(self) -> float:
        return math.hypot(*self.errors.values(), self.unseen)

    @property
    def margin(self) -> float | None:
        """Half the width of the 95% interval."""
        return t_value(self.deals - 1) * self.standard_error if self.deals > 1 else None

    @property
    def is_clear(self) -> bool:
        """Whether zero is outside the 95% interval."""
        margin = self.margin
        return margin is not None and abs(self.mean) > margin + 1e-9

    def times(self, factor: float) -> "Estimate":
        errors = {sample: factor * error for sample, error in self.errors.items()}
        return Estimate(factor * self.mean, errors, self.deals, abs(factor) * self.unseen)

    def minus(self, other: "Estimate") -> "Estimate":
        errors = dict(self.errors)
        for sample, error in other.errors.items():
            errors[sample] = errors.get(sample, 0.0) - error
        deals, unseen = min(self.deals, other.deals), math.hypot(self.unseen, other.unseen)
        return Estimate(self.mean - other.mean, errors, deals, unseen)


class Samples:
    """One player's scores, grouped by deal."""

    def __init__(self) -> None:
        self._sums: dict[int, float] = {}
        self._counts: dict[int, int] = {}

    def add(self, sample: int, score: float) -> None:
        self._sums[sample] = self._sums.get(sample, 0.0) + score
        self._counts[sample] = self._counts.get(sample, 0) + 1

    def estimate(self) -> Estimate:
        matches, deals = sum(self._counts.values()), len(self._counts)
        mean = math.fsum(self._sums.values()) / matches if matches else 0.0
        # Weighting by matches keeps this right when a deal is only partly played.
        scale = math.sqrt(deals / (deals - 1)) / matches if deals > 1 else 0.0
        errors = {s: (self._sums[s] - mean * self._counts[s]) * scale for s in sorted(self._sums)}
        return Estimate(mean, errors, deals)


def ties(estimates: list[Estimate]) -> list[list[int]]:
    """For each estimate, the indexes of those whose difference from it may well be zero.

    This is `minus` and `margin` for every pair, arranged to be quick for a million pairs.
    """
    spreads = [each.standard_error for each in estimates]
    vectors = [tuple(each.errors.values()) for each in estimates]
    keys = [frozenset(each.errors) for each in estimates]
    kinds = {key: number for number, key in enumerate(keys)}
    kind = [kinds[key] for key in keys]

    tied: list[list[int]] = [[] for _ in estimates]
    usable = [index for index, each in enumerate(estimates) if each.deals > 1]
    for place, a in enumerate(usable):
        one = estimates[a]
        for b in usable[place + 1 :]:
            two = estimates[b]
            if kind[a] == kind[b]:
                spread = math.hypot(math.dist(vectors[a], vectors[b]), one.unseen, two.unseen)
            else:
                shared = sum([one.errors[each] * two.errors[each] for each in keys[a] & keys[b]])
                spread = math.sqrt(max(spreads[a] ** 2 + spreads[b] ** 2 - 2 * shared, 0.0))
            margin = t_value(min(one.deals, two.deals) - 1) * spread
            if abs(one.mean - two.mean) <= margin + 1e-9:
                tied[a].append(b)
                tied[b].append(a)
    return tied


@cache
def t_value(freedom: int) -> float:
    """The 97.5th percentile of Student's t, without the 100 MB that SciPy would cost."""
    if freedom > 100:  # the first terms of its expansion around the normal curve
        z = NormalDist().inv_cdf(0.975)
        return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
    return float(json.loads(Path(__file__).with_name("t_values.json").read_bytes())[str(freedom)])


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


Estimates = dict[str, Estimate]  # by player


class Scoring(Part):
    """Override `values`. `points` is always what the game calls its own scores."""

    needs_luck = False  # whether it reads the seats' `luck` or `stakes`
    in_points = False  # whether it is the game's own score for a match, which grows with the bets
    pairwise = False  # whether it rests on who beat whom
    fit_for_marks = True
    bounds = (-math.inf, math.inf)  # of a score
    digits = 2  # that are worth showing after the point
    _unit = "{points} a match"
    _meaning = ""  # unless it is the mean of its unit

    def unit(self, points: str) -> str:
        """What follows a score in a sentence."""
        return self._unit.replace("{points}", points)

    def meaning(self, points: str) -> str:
        """Words that complete "the score is"."""
        return self._meaning.replace("{points}", points) or f"the mean of {self.unit(points)}"

    def objection(self, game: Game, seats: int) -> str | None:
        """Why it cannot be used."""
        return None

    def check(self, node: Node, game: Game, seats: int) -> None:
        if objection := self.objection(game, seats):
            node.complain(f"`scoring: {self.name}` cannot be used: {objection}")

    def values(self, match: Match) -> Iterable[float]:
        """What the match is worth to each seat."""
        raise NotImplementedError(f"the scoring {self.name} has no values")

    def results(self, match: Match) -> Iterable[tuple[SeatRow, float]]:
        """All that the match adds to the means."""
        return zip(match, self.values(match), strict=True)

    def counts(self, seat: SeatRow) -> bool:
        """A rival's expulsion may have left a seat without a score."""
        return self.name in BY_WINS if seat.paid is None else seat.paid

    def estimate(self, samples: Samples) -> Estimate:
        return samples.estimate()

    def can_read(self, match: Match) -> bool:
        return not self.needs_luck or match[0].luck is not None

    def ledger(self) -> "Ledger":
        return Ledger(self)

    def show(self, score: float, sign: bool = False) -> str:
        return f"{score:{'+' if sign else ''}z,.{self.digits}f}"


class Ledger:
    """Takes in a league's matches one at a time, and gives each player's mean."""

    def __init__(self, scoring: Scoring) -> None:
        self._scoring = scoring
        self._samples: dict[str, Samples] = defaultdict(Samples)

    def add(self, match: Match) -> None:
        for seat, value in self._scoring.results(match):
            if self._scoring.counts(seat):
                self._samples[seat.player].add(seat.sample, value)

    def means(self, players: Iterable[str]) -> dict[str, float]:
        return {player: each.mean for player, each in self.estimates(players).items()}

    def estimates(self, players: Iterable[str], ranked: Collection[str] = ()) -> Estimates:
        return {player: self._scoring.estimate(self._samples[player]) for player in players}
