"""How often a mark, give or take its margin, holds the mark that endless deals would give.

A student's results come from a known law, so that mark is known. Both of a deal's matches share
some of its luck, as do the players that the rubric names.
"""

import math
from dataclasses import dataclass, field
from random import Random
from statistics import NormalDist, fmean

from made_up import league_with, marked

WINS = "test: win_rate, against: builtin:zero"
BEST = "reference:builtin:zero"


def scores(deal, random, strength):
    return 10 * (strength + 0.7 * deal + 0.7 * random.gauss())


def wins(deal, random, chance):
    return 1 if 0.6 * deal + 0.8 * random.gauss() < NormalDist().inv_cdf(chance) else -1


def lopsided(deal, random, median):
    return median * math.exp(0.3 * deal + 0.4 * random.gauss())


def tiles(deal, random, median):
    return 2 ** round(math.log2(lopsided(deal, random, median)))


def within(share):
    return min(max(share, 0), 1)


def best_of(best, matches):
    """More deals would raise it, so its true mark is its mean over sets of as many deals."""
    random = Random(0)
    sets = (
        results(lopsided, 1, [random.gauss() for _ in range(matches // 2)], random)
        for _ in range(2000)
    )
    mean = fmean(fmean(sorted(each)[-best:]) for each in sets)
    return lambda median: within(median * mean / 100) * 100


@dataclass
class Case:
    criteria: list
    law: object
    strengths: tuple  # the least and the most in the class
    truth: object  # the true mark at a strength
    deals: int = 20
    is_smooth: bool = True  # so that its margins should not be too wide either
    named: dict = field(default_factory=dict)  # the strengths of the rubric's players


def cases():
    score = "test: score, zero_at: -40, full_at: 60"
    steps = f"name: S, points: 25, {WINS}, steps: {{50%: 5, 70%: 15, 90%: 25}}"
    to_100 = "points: 100, test: score, zero_at: 0, full_at: 100"

    def stepped(p):
        return 25 if p >= 0.9 else 15 if p >= 0.7 else 5 * (p >= 0.5)

    mean = [f"points: 100, {score}"], scores, (0, 2), lambda x: 40 + 10 * x
    rate = [f"points: 100, {WINS}"], wins
    median = [f"{to_100}, summary: median"], lopsided, (20, 40), lambda x: x
    return {
        "A mean score, 5 deals": Case(*mean, deals=5),
        "A mean score": Case(*mean),
        "A lopsided mean score": Case([to_100], lopsided, (20, 40), lambda x: x * math.exp(0.125)),
        "A score between two players": Case(
            ["points: 100, test: score, zero_at: -20, full_at: builtin:zero"],
            scores,
            (0, 1),
            lambda x: 20 * (x + 2),
            named={BEST: 3},
        ),
        "A win rate": Case(*rate, (0.2, 0.8), lambda p: 100 * p),
        "Three criteria on the same matches": Case(
            [
                f"name: A, points: 40, {WINS}",
                f"name: B, points: 30, {WINS}, role: 1",
                "name: C, points: 30, test: score, zero_at: -1, full_at: 1",
            ],
            wins,
            (0.3, 0.7),
            lambda p: 100 * p,
        ),
        "A criterion for each role": Case(
            [f"name: R{n}, points: 50, {WINS}, role: {n}" for n in (1, 2)],
            wins,
            (0.3, 0.7),
            lambda p: 100 * p,
        ),
        "A median": Case(*median),
        "The best 5 of 40": Case([f"{to_100}, best: 5"], lopsided, (10, 20), best_of(5, 40)),
        "The best 1 of 40": Case([f"{to_100}, best: 1"], lopsided, (10, 20), best_of(1, 40)),
        "A median, 5 deals": Case(*median, deals=5, is_smooth=False),
        "A win rate, 5 deals": Case(*rate, (0.2, 0.8), lambda p: 100 * p, 5, False),
        "Near a perfect record, 5 deals": Case(*rate, (0.8, 0.999), lambda p: 100 * p, 5, False),
        "Near a perfect record, 50 deals": Case(*rate, (0.9, 0.999), lambda p: 100 * p, 50, False),
        "Steps": Case([steps], wins, (0.4, 0.99), stepped, is_smooth=False),
        "Steps on a median of tiles": Case(
            ["points: 3, test: score, summary: median, steps: {256: 1, 512: 2, 1024: 3}"],
            tiles,
            (200, 1400),
            lambda x: round(math.log2(x)) - 7,
            is_smooth=False,
        ),
        "Steps, and a criterion that requires them": Case(
            [steps, f"points: 75, {WINS}, requires: S"],
            wins,
            (0.75, 0.99),
            lambda p: stepped(p) + 75 * p * (p >= 0.9),
            is_smooth=False,
        ),
        "Beating a player": Case(
            ["points: 10, test: beats, player: builtin:zero"],
            scores,
            (-1, 1),
            lambda x: 10 * (x > 0),
            is_smooth=False,
            named={BEST: 0},
        ),
        "A rank among 20": Case(
            ["points: 19, test: rank, full_at: 1, zero_at: 20"],
            scores,
            (0, 1.9),
            lambda x: 10 * x,
            is_smooth=False,
        ),
    }


def results(law, strength, deals, random):
    return [law(deal, random, strength) for deal in deals for _ in range(2)]


def coverage(folder, case, marks):
    """Over so many marks. Each class has fresh deals, and is small unless it is to be ranked."""
    league, random, held = league_with(folder, case.criteria, deals=case.deals), Random(1), []
    least, most = case.strengths
    while len(held) < marks:
        deals = [random.gauss() for _ in range(case.deals)]
        strengths = {"s": random.uniform(least, most)}
        if "rank" in case.criteria[0]:
            strengths = {f"s{n}": least + (most - least) * n / 19 for n in range(20)}
        played = {
            id_: results(case.law, x, deals, random) for id_, x in (strengths | case.named).items()
        }
        for id_, grade in marked(league, **played).items():
            held.append(abs(grade.points - case.truth(strengths[id_])) <= grade.margin + 1e-9)
    return fmean(held)
