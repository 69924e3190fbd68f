"""Fit strengths such that the odds of one player beating another are exp(their difference).

Each player also has one draw with an imaginary player of strength 0, which keeps the fit finite.
It is Newton's method with conjugate gradients, which suits a large field with few meetings each.
"""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from operator import mul, sub, truediv
from statistics import fmean

Vector = list[float]
Results = Mapping[tuple[str, str, float], int]  # how often a player had that result with a rival

_LONGEST_STEP = 1.0  # Newton's method can overshoot from afar
_MOST_STEPS = 200


def dot(one: Sequence[float], other: Sequence[float]) -> float:
    return float(sum(map(mul, one, other)))


def solve(
    times: Callable[[Vector], Vector], diagonal: Vector, wanted: Vector, tolerance: float
) -> Vector:
    """The vector that `times` turns into `wanted`. Its matrix must be positive definite."""

    def plus(vector: Vector, factor: float, other: Vector) -> Vector:
        return [a + factor * b for a, b in zip(vector, other, strict=True)]

    answer, left = [0.0] * len(wanted), wanted
    direction = list(map(truediv, left, diagonal))
    size = dot(left, direction)
    enough = max(size * tolerance**2, 1e-26)
    for _ in range(2 * len(wanted) + 10):
        if size <= enough:
            break
        bent = times(direction)
        distance = size / dot(direction, bent)
        answer, left = plus(answer, distance, direction), plus(left, -distance, bent)
        steepest = list(map(truediv, left, diagonal))
        before, size = size, dot(left, steepest)
        direction = plus(steepest, size / before, direction)
    return answer


def chance(lead: float) -> float:
    return 0.5 + 0.5 * math.tanh(lead / 2)


class Fit:
    def __init__(self, batches: Sequence[Results], evenly: bool = False) -> None:
        """Every meeting must be listed from both sides.

        `evenly` gives every pair the same weight, however often it met, and makes the imaginary
        draw the same share of everyone's record. Then a longer record earns no higher strength.
        """
        self._players = sorted({player for batch in batches for player, _, _ in batch})
        self._index = {player: index for index, player in enumerate(self._players)}
        self._times: Counter[tuple[str, str]] = Counter()
        for batch in batches:
            for (player, rival, _), times in batch.items():
                self._times[player, rival] += times
        self._usual = fmean(self._times.values()) if evenly and self._times else None

        self._met: list[dict[int, float]] = [{} for _ in self._players]
        for (player, rival), times in self._times.items():
            self._met[self._index[player]][self._index[rival]] = self._usual or times
        players, pairs = len(self._met), len(self._times)
        self._draws = [len(rivals) * players / pairs if evenly else 1 for rivals in self._met]
        won = [draws / 2 for draws in self._draws]
        for batch in batches:
            for (player, rival, result), times in batch.items():
                won[self._index[player]] += result * times * self._worth(player, rival)

        self._strengths = [0.0] * len(self._players)
        for _ in range(_MOST_STEPS):
            surprise = list(map(sub, won, self._weigh()))
            step = solve(self._curvature_times, self._information, surprise, 1e-8)
            longest = max(map(abs, step), default=0.0)
            scale = _LONGEST_STEP / max(longest, _LONGEST_STEP)
            self._strengths = [a + scale * b for a, b in zip(self._strengths, step, strict=True)]
            if longest < 1e-11:
                break
        self.strengths = dict(zip(self._players, self._strengths, strict=True))

    def shift(self, batch: Results) -> dict[str, float]:
        """How far the surprises among these results moved each strength."""
        surprise = [0.0] * len(self._players)
        for (player, rival, result), times in batch.items():
            lead = self.strengths[player] - self.strengths[rival]
            weight = times * self._worth(player, rival)
            surprise[self._index[player]] += weight * (result - chance(lead))
        moves = solve(self._curvature_times, self._information, surprise, 1e-3)
        return dict(zip(self._players, moves, strict=True))

    def one_upset(self, player: str) -> float:
        """How far half a win more or less would move a player's strength."""
        index = self._index[player]
        worth = fmean(self._worth(player, self._players[rival]) for rival in self._met[index])
        return 0.5 * worth / self._information[index]

    def _worth(self, player: str, rival: str) -> float:
        """The weight of one meeting between these two."""
        return self._usual / self._times[player, rival] if self._usual else 1

    def _weigh(self) -> Vector:
        """Work out the curvature at the present strengths, and give the wins that they predict."""
        self._weights: list[Vector] = []
        self._information: Vector = []
        expected = []
        for own, met, draws in zip(self._strengths, self._met, self._draws, strict=True):
            chances = [chance(own - self._strengths[rival]) for rival in met]
            weights = [n * p * (1 - p) for n, p in zip(met.values(), chances, strict=True)]
            self._weights.append(weights)
            self._information.append(sum(weights) + draws * chance(own) * chance(-own))
            expected.append(dot(chances, list(met.values())) + draws * chance(own))
        return expected

    def _curvature_times(self, vector: Vector) -> Vector:
        rows = zip(vector, self._information, self._weights, self._met, strict=True)
        at = vector.__getitem__
        return [x * own - sum(map(mul, weights, map(at, met))) for x, own, weights, met in rows]
