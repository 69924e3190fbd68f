"""Solve large, sparse least-squares equations by conjugate gradients."""

from collections.abc import Callable, Sequence
from operator import mul

Vector = list[float]


def dot(one: Sequence[float], other: Sequence[float]) -> float:
    return float(sum(map(mul, one, other)))


def solve(
    times: Callable[[Vector], Vector], diagonal: Vector, wanted: Vector, tolerance: float
) -> Vector:
    """The vector that `times` turns into `wanted`. Its matrix must be positive definite."""

    def scaled(vector: Vector) -> Vector:
        return [a / b for a, b in zip(vector, diagonal, strict=True)]

    def plus(vector: Vector, factor: float, other: Vector) -> Vector:
        return [a + factor * b for a, b in zip(vector, other, strict=True)]

    answer, left = [0.0] * len(wanted), wanted
    direction = scaled(left)
    size = dot(left, direction)
    enough = max(size * tolerance**2, 1e-26)
    for _ in range(2 * len(wanted) + 10):
        if size <= enough:
            break
        bent = times(direction)
        distance = size / dot(direction, bent)
        answer, left = plus(answer, distance, direction), plus(left, -distance, bent)
        steepest = scaled(left)
        before, size = size, dot(left, steepest)
        direction = plus(steepest, size / before, direction)
    return answer
