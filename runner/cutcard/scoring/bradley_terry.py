"""Fit strengths such that the odds of one player beating another are exp(their difference).

Each player also has one draw with an imaginary player of strength 0, which keeps the fit finite.
It is Newton's method with conjugate gradients, which suits a large field with few meetings each.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from operator import mul

Results = Mapping[tuple[str, str, float], int]  # how often a player had that result with a rival
Vector = list[float]

_LONGEST_STEP = 1.0  # Newton's method can overshoot from afar
_MOST_STEPS = 200


def _chance(lead: float) -> float:
    return 0.5 + 0.5 * math.tanh(lead / 2)


def _dot(one: Sequence[float], other: Sequence[float]) -> float:
    return float(sum(map(mul, one, other)))


class Fit:
    def __init__(self, batches: Sequence[Results]) -> None:
        """Every meeting must be listed from both sides."""
        self._players = sorted({player for batch in batches for player, _, _ in batch})
        self._index = {player: index for index, player in enumerate(self._players)}
        self._met: list[Counter[int]] = [Counter() for _ in self._players]
        won = [0.5] * len(self._players)
        for batch in batches:
            for (player, rival, result), times in batch.items():
                self._met[self._index[player]][self._index[rival]] += times
                won[self._index[player]] += result * times

        self._strengths = [0.0] * len(self._players)
        for _ in range(_MOST_STEPS):
            expected = self._weigh()
            step = self._solve([a - b for a, b in zip(won, expected, strict=True)], 1e-8)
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
            surprise[self._index[player]] += times * (result - _chance(lead))
        return dict(zip(self._players, self._solve(surprise, 1e-3), strict=True))

    def one_upset(self, player: str) -> float:
        """How far half a win more or less would move a player's strength."""
        return 0.5 / self._information[self._index[player]]

    def _weigh(self) -> Vector:
        """Work out the curvature at the present strengths, and give the wins that they predict."""
        self._weights: list[Vector] = []
        self._information: Vector = []
        expected = []
        for own, met in zip(self._strengths, self._met, strict=True):
            chances = [_chance(own - self._strengths[rival]) for rival in met]
            weights = [n * p * (1 - p) for n, p in zip(met.values(), chances, strict=True)]
            self._weights.append(weights)
            self._information.append(sum(weights) + _chance(own) * _chance(-own))
            expected.append(_dot(chances, list(met.values())) + _chance(own))
        return expected

    def _curvature_times(self, vector: Vector) -> Vector:
        rows = zip(vector, self._information, self._weights, self._met, strict=True)
        at = vector.__getitem__
        return [x * own - sum(map(mul, weights, map(at, met))) for x, own, weights, met in rows]

    def _solve(self, wanted: Vector, tolerance: float) -> Vector:
        def scaled(vector: Vector) -> Vector:
            return [a / b for a, b in zip(vector, self._information, strict=True)]

        def plus(vector: Vector, factor: float, other: Vector) -> Vector:
            return [a + factor * b for a, b in zip(vector, other, strict=True)]

        answer, left = [0.0] * len(wanted), wanted
        direction = scaled(left)
        size = _dot(left, direction)
        enough = max(size * tolerance**2, 1e-26)
        for _ in range(2 * len(wanted) + 10):
            if size <= enough:
                break
            bent = self._curvature_times(direction)
            distance = size / _dot(direction, bent)
            answer, left = plus(answer, distance, direction), plus(left, -distance, bent)
            steepest = scaled(left)
            before, size = size, _dot(left, steepest)
            direction = plus(steepest, size / before, direction)
        return answer
