"""How much each rival adds to the scores of those at its table.

A score is taken to be the player's own level plus an amount for each rival, and the amounts are
fitted by least squares. Where rivals make no difference, as in Blackjack, they come out near 0.
"""

from collections.abc import Iterable, Mapping
from statistics import fmean, median

from .solver import Vector, dot, solve

LineUp = tuple[str, ...]  # a player's rivals at one table, sorted

_DOUBT = 0.1  # in line-ups; it holds an amount near 0 if the matches do not settle it


def amounts(scores: Iterable[Mapping[LineUp, float]]) -> dict[str, float]:
    """`scores` has each player's mean against each line-up that it has met."""
    players = [each for each in scores if len(each) > 1]
    rivals = sorted({rival for each in players for line_up in each for rival in line_up})
    index = {rival: number for number, rival in enumerate(rivals)}
    tables = [[[index[rival] for rival in line_up] for line_up in each] for each in players]
    swings = [_centred(list(each.values())) for each in players]

    # A player who bets wildly would drown the others, so it counts for less.
    spreads = [dot(each, each) / (len(each) - 1) for each in swings]
    usual = median(spreads or [0.0])
    weights = [usual / each if each > usual else 1.0 for each in spreads]

    def shared_out(values: Iterable[Vector], start: Vector) -> Vector:
        for weight, line_ups, own in zip(weights, tables, values, strict=True):
            for line_up, value in zip(line_ups, own, strict=True):
                for rival in line_up:
                    start[rival] += weight * value
        return start

    def times(guess: Vector) -> Vector:
        at = guess.__getitem__
        predicted = (_centred([sum(map(at, each)) for each in own]) for own in tables)
        return shared_out(predicted, [_DOUBT * each for each in guess])

    met = shared_out(([1.0] * len(own) for own in tables), [_DOUBT] * len(rivals))
    found = solve(times, met, shared_out(swings, [0.0] * len(rivals)), 1e-6)
    return dict(zip(rivals, found, strict=True))


def _centred(values: Vector) -> Vector:
    mean = fmean(values)
    return [value - mean for value in values]
