"""Made-up students, whose true marks are known, under cutcard's own rule for further deals.

Only the matches and the clock are made up. A student is a function from a deal's luck and a source
of chance to a result. Its two matches on a deal share that luck with those of every other player.
"""

import math
from dataclasses import dataclass
from functools import cache
from random import Random
from statistics import NormalDist, fmean
from unittest import mock

from cutcard.core.text import Context
from cutcard.grading.doubt import Doubt, narrow_margins
from made_up import league_with, marked, matches_of, summary_of

FIRST = 20
BEST = "reference:builtin:zero"
BY_SCORE = [
    "points: 30, test: no_faults",
    "points: 70, test: score, zero_at: -1, full_at: builtin:zero",
]
BY_WINS = ["points: 100, test: win_rate, against: builtin:zero"]


def scorer(gap):
    """One whose mean is `gap` below the best player's, where a gap of 1 gets no points.

    Its luck differs from that player's only where its play does. For the sample class in
    Blackjack, the spread of that difference over the deals is 0.22 times the root of the gap.
    """
    return lambda luck, random: 0.1 * luck - gap + random.gauss(0, 0.22 * math.sqrt(2 * gap))


def winner(chance):
    bar = NormalDist().inv_cdf(chance)
    return lambda luck, random: 1 if 0.6 * luck + 0.8 * random.gauss() < bar else -1


def scorers(random, size):
    """By id, each student and its true mark. Most are good, and a few get nothing for their play."""
    gaps = [random.expovariate(4) for _ in range(size)]
    return {f"s{n}": (scorer(gap), 30 + 70 * max(1 - gap, 0)) for n, gap in enumerate(gaps)}


def winners(random, size):
    chances = [random.betavariate(3, 1) for _ in range(size)]
    return {f"s{n}": (winner(chance), 100 * chance) for n, chance in enumerate(chances)}


class Simulation:
    """Stands in for `FurtherDeals`. `seconds_for` gives a match's time, by player and result."""

    def __init__(self, league, students, seed, shared=True, seconds_for=lambda *_: 1):
        self.league, self.students, self._seconds_for = league, students, seconds_for
        self._references = {each.id: scorer(0) for each in league.rubric.references}
        self._random = {id_: Random(f"{seed} {id_}") for id_ in students | self._references}
        self._luck = cache(lambda deal, id_: Random(f"{seed} {deal} {id_}").gauss())
        self._is_shared, self._results = shared, {id_: [] for id_ in self._random}
        self.deals, self.failed, self.now = dict.fromkeys(students, FIRST), set(), 0

    def results(self, id_, deals):
        own, law = self._results[id_], (self.students | self._references)[id_]
        for deal in range(len(own) // 2, deals):
            luck = self._luck(deal, "" if self._is_shared else id_)
            own += [law(luck, self._random[id_]) for _ in range(2)]
        return own[: 2 * deals]

    def play(self, wanted, in_time):
        for id_, deals in wanted.items():
            had = dict.fromkeys(self._references, max(self.deals.values())) | {id_: self.deals[id_]}
            new = {each: self.results(each, deals)[2 * had[each] :] for each in had}
            self.now += sum(self._seconds_for(id_, result) for result in new[id_])
            if not in_time():
                return
            self.deals[id_] = deals
            for each, results in new.items():
                yield from matches_of(each, results, 2 * had[each])

    def run(self, seconds=math.inf):
        first = {id_: self.results(id_, FIRST) for id_ in self._results}
        doubt = Doubt(self.league.rubric, summary_of(self.league, first))
        doubt.add(match for id_, results in first.items() for match in matches_of(id_, results))
        with mock.patch("cutcard.grading.doubt.monotonic", lambda: self.now):
            narrow_margins(doubt, self, self.students, min(seconds, 1e18), Context())
        return self

    def grade(self, id_, deals=None):
        deals = deals or self.deals[id_]
        played = {each: self.results(each, deals) for each in (id_, *self._references)}
        return marked(self.league, **played)[id_]

    def one_number_of_deals(self):
        """The fewest, to within 3%, that leave no margin wide when everyone plays as many."""
        deals, narrow = FIRST, self.league.rubric.narrow
        order = sorted(self.students, key=self.deals.get, reverse=True)
        while any(self.grade(id_, deals).margin > narrow for id_ in order):
            deals = math.ceil(1.03 * deals)
        return deals


@dataclass
class Figures:
    widest: float
    share_of_matches: float  # of those that one number of deals needs, with the references'
    coverage: float
    biases: list  # in each third of the class, the weakest first


def figures(folder, criteria, make_class, classes, size=150, shared=True):
    league = league_with(folder, criteria, deals=None)
    references, marks, spent, needed = len(league.rubric.references), [], 0, 0
    for seed in range(classes):
        students = make_class(Random(seed), size)
        laws = {id_: law for id_, (law, _) in students.items()}
        simulation = Simulation(league, laws, seed, shared).run()
        spent += sum(simulation.deals.values()) + references * max(simulation.deals.values())
        needed += (size + references) * simulation.one_number_of_deals()
        by_truth = sorted(students, key=lambda id_: students[id_][1])
        for place, id_ in enumerate(by_truth):
            grade = simulation.grade(id_)
            marks.append((3 * place // size, grade.points - students[id_][1], grade.margin))
    return Figures(
        widest=max(margin for *_, margin in marks),
        share_of_matches=spent / needed,
        coverage=fmean(abs(error) <= margin + 0.005 for _, error, margin in marks),
        biases=[fmean(error for own, error, _ in marks if own == third) for third in range(3)],
    )


def gain_by_slowness(folder, deals, runs):
    """The points gained by one who is alone, and uses time only when losing, for about `deals` more.

    To use it only when winning loses as much. The same results, on that fixed number of deals, give
    the true mark on average, so most of the luck cancels beside them.
    """
    league, gains = league_with(folder, BY_WINS, deals=None), []
    for seed in range(runs):
        alone = Simulation(league, {"s": winner(0.5)}, seed, seconds_for=lambda _, x: x < 0)
        marks = alone.run(seconds=deals).grade("s"), alone.grade("s", FIRST + round(0.85 * deals))
        gains.append(marks[0].points - marks[1].points)
    return fmean(gains)
