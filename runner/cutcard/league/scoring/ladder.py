"""Scores over many nights, which neither the number of nights nor the choice of rivals can lift.

A plain mean would favour old submissions. Their earlier matches are all against other old ones,
which are mostly the weak and abandoned. So each line-up of rivals counts once, however often it
was met, and a player who has not met the whole field is corrected for those that it has missed.

For that, a score is taken to be the player's own level plus an amount for each rival, fitted by
least squares. Where rivals make no difference, as in Blackjack, the amounts come out near 0.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from statistics import fmean, median

from .bradley_terry import Fit, Vector, chance, dot, solve
from .built_in import Rating, Ratings, never_certain, pairs, result
from .scoring import Estimate, Estimates, Ledger, Match, Samples, Scoring

Scores = list[tuple[int, float]]  # each with its sample
Effect = Callable[[str, str], float]  # on a player's score, of one rival at its table
LineUp = tuple[str, ...]  # a player's rivals at one table, sorted

_DOUBT = 0.1  # in line-ups; it holds an amount near 0 if the matches do not settle it


def ladder_ledger(scoring: Scoring, opponents: Collection[str]) -> Ledger:
    """`opponents` are those who fill seats, and so are not part of the field."""
    if isinstance(scoring, Rating):
        return Ratings(scoring, evenly=True)
    return (_Shares if scoring.pairwise else _Means)(scoring, opponents)


class _Means(Ledger):
    def __init__(self, scoring: Scoring, opponents: Collection[str]) -> None:
        super().__init__(scoring)
        self._opponents = set(opponents)
        self._scores: dict[str, dict[LineUp, Scores]] = defaultdict(lambda: defaultdict(list))
        # A forfeit is huge, and says nothing of the rivals.
        self._unforfeited: dict[str, dict[LineUp, list[float]]] = defaultdict(dict)

    def add(self, match: Match) -> None:
        table = sorted(seat.player for seat in match)
        for seat, value in zip(match, self._scoring.values(match), strict=True):
            if not self._scoring.counts(seat):
                continue
            place = table.index(seat.player)
            line_up = (*table[:place], *table[place + 1 :])
            self._scores[seat.player][line_up].append((seat.sample, value))
            if not seat.fault:
                self._unforfeited[seat.player].setdefault(line_up, []).append(value)

    def estimates(self, players: Iterable[str], ranked: Collection[str] = ()) -> Estimates:
        found = dict.fromkeys(players, Samples().estimate())
        found |= {id_: _evenly(own.values()) for id_, own in self._scores.items()}
        least, most = self._scoring.bounds
        for id_, correction in self._corrections().items():
            corrected = min(max(found[id_].mean + correction, least), most)
            found[id_] = replace(found[id_], mean=corrected)
        return found

    def _corrections(self) -> dict[str, float]:
        """What each would gain by meeting the whole field evenly, in place of those that it met."""
        met = {id_: _presence(x) for id_, x in self._scores.items() if id_ not in self._opponents}
        if not met:
            return {}
        fillers = {x: fmean(own.get(x, 0.0) for own in met.values()) for x in self._opponents}
        effect, corrections = self._effect(), {}
        for id_, own in met.items():
            each_other = (sum(own.values()) - sum(fillers.values())) / max(len(met) - 1, 1)
            field = dict.fromkeys(met, each_other) | fillers | {id_: 0.0}
            corrections[id_] = math.fsum(
                (share - own.get(rival, 0.0)) * effect(id_, rival) for rival, share in field.items()
            )
        return corrections

    def _effect(self) -> Effect:
        clean = self._unforfeited
        means = ({line_up: fmean(x) for line_up, x in own.items()} for own in clean.values())
        amounts = _amounts(means)
        exposed = {id_: len(clean[id_]) / len(own) for id_, own in self._scores.items()}
        return lambda player, rival: exposed[player] * amounts.get(rival, 0.0)


class _Shares(_Means):
    """A share of wins levels off near 0 and 1, so a rival's effect comes from ratings."""

    def __init__(self, scoring: Scoring, opponents: Collection[str]) -> None:
        super().__init__(scoring, opponents)
        self._results: Counter[tuple[str, str, float]] = Counter()
        self._rivals = 1  # at a table

    def add(self, match: Match) -> None:
        super().add(match)
        self._rivals = len(match) - 1
        for one, other in pairs(match):
            self._results[one.player, other.player, result(one, other)] += 1

    def estimates(self, players: Iterable[str], ranked: Collection[str] = ()) -> Estimates:
        return {id_: never_certain(each) for id_, each in super().estimates(players).items()}

    def _effect(self) -> Effect:
        strengths = defaultdict(float, Fit([self._results], evenly=True).strengths)
        return lambda player, rival: chance(strengths[player] - strengths[rival]) / self._rivals


def _presence(line_ups: Mapping[LineUp, Scores]) -> dict[str, float]:
    """How many seats each rival has in the average line-up."""
    seats = Counter(rival for line_up in line_ups for rival in line_up)
    return {rival: times / len(line_ups) for rival, times in seats.items()}


def _evenly(line_ups: Collection[Scores]) -> Estimate:
    """The mean of the line-ups' means."""
    sums: dict[int, float] = defaultdict(float)
    weights: dict[int, float] = defaultdict(float)
    for scores in line_ups:
        weight = 1 / (len(scores) * len(line_ups))
        for sample, value in scores:
            sums[sample] += weight * value
            weights[sample] += weight
    mean = math.fsum(sums.values())
    if len(sums) < 2:
        return Estimate(mean, dict.fromkeys(sums, 0.0), len(sums))
    # Deals of unequal weight tell only as much as fewer equal ones would (Kish's rule).
    deals = max(round(1 / math.fsum(weight**2 for weight in weights.values())), 2)
    scale = math.sqrt(deals / (deals - 1))
    return Estimate(mean, {s: (sums[s] - mean * weights[s]) * scale for s in sorted(sums)}, deals)


def _amounts(scores: Iterable[Mapping[LineUp, float]]) -> dict[str, float]:
    """What each rival adds to a score, from each player's mean against each line-up that it met."""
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
