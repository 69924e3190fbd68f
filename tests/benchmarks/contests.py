"""How well `compare` and Swiss contests decide. Games are played without processes."""

import itertools
import math
from random import Random
from statistics import NormalDist, correlation, mean, median, stdev

from common import main, seconds, show
from cutcard.games.blackjack import Blackjack
from cutcard.league.schedules.built_in import Balanced, RoundRobin
from cutcard.league.schedules.contests import Swiss
from cutcard.league.scoring.scoring import Difference
from cutcard.testing import simulate
from staging import contest, field_of

RUNS = 1000


def decide(draw):
    difference = Difference()
    while difference.deals < 1000 and difference.verdict(0) == "unsettled":
        difference.add(*draw())
    return difference.verdict(0), difference.deals


def betting(bet):
    """Basic strategy, with `bet(view)` chips."""

    class Player(Blackjack.builtins["basic"]):
        def make_bet(self, view):
            return max(min(int(bet(view)), view.max_bet), view.min_bet)

    return Player


def errors():
    """Real deals are drawn again and again from a pool, whose mean difference is taken away."""
    builtins, random = Blackjack.builtins, Random(1)
    pairs = {
        "basic and dealer": (builtins["basic"], builtins["dealer"]),
        "a player that bets its winnings, and basic": (
            betting(lambda v: v.chips - 999),
            builtins["basic"],
        ),
        "a martingale and basic": (betting(lambda v: 1001 - v.chips), builtins["basic"]),
    }
    for name, players in pairs.items():
        deals = [
            [simulate(Blackjack(), [each], rounds=20, seed=str(n)) for each in players]
            for n in range(3000)
        ]
        raw = centred([[each.scores[1] for each in deal] for deal in deals])
        adjusted = centred([[each.scores[1] - each.luck[1] for each in deal] for deal in deals])
        extra = [20 * (a.stakes[1].mean_bet - b.stakes[1].mean_bet) for a, b in deals]
        raw, adjusted = (
            [(*x, y) for x, y in zip(pool, extra, strict=True)] for pool in (raw, adjusted)
        )
        for scoring, pools in {"luck_adjusted": [adjusted], "chips": [raw, adjusted]}.items():
            wrong = mean(names_a_winner(pools, random) for _ in range(RUNS))
            show(f"A winner between {name}, under {scoring}", f"{wrong:.1%}")


def centred(pool):
    gap = mean(first - second for first, second in pool)
    return [(first - gap, second) for first, second in pool]


def names_a_winner(pools, random):
    differences = [Difference() for _ in pools]
    for _ in range(1000):
        deal = random.randrange(len(pools[0]))
        for difference, pool in zip(differences, pools, strict=True):
            difference.add(*pool[deal])
        if {each.verdict(0) for each in differences} in ({"first"}, {"second"}):
            return True
    return False


def power():
    """Each deal is two games between the players."""
    random, z = Random(1), NormalDist().inv_cdf
    for chance in (0.5, 0.55, 0.6, 0.7):

        def draw(chance=chance):
            share = mean(random.random() < chance for _ in range(2))
            return share, 1 - share

        found = [decide(draw) for _ in range(RUNS)]
        named = mean(verdict != "unsettled" for verdict, _ in found)
        figure = f"a winner in {named:.1%}, median {median(deals for _, deals in found):.0f} deals"
        if chance > 0.5:
            spread = stdev(a - b for a, b in (draw() for _ in range(20_000)))
            fixed = ((z(0.975) + z(0.9)) * spread / (2 * chance - 1)) ** 2
            figure += f"; a fixed test of 90% power needs {fixed:.0f}"
        show(f"A player that wins {chance:.0%} of games", figure)


def order():
    """64 players whose ratings have a standard deviation of 200 Elo. A table plays four games."""
    field = field_of(64, 2)
    schedules = {
        "round_robin": RoundRobin().with_keys({}),
        "swiss, 6 stages": Swiss().with_keys({}),
        "balanced, 6 tables each": Balanced().with_keys({}),
        "swiss, 12 stages": Swiss().with_keys({"stages": 12}),
        "balanced, 12 tables each": Balanced().with_keys({}),
    }
    for name, schedule in schedules.items():
        each = 12 if "12" in name else 6
        own = type(field)(field.players, 2, each, "")
        found = [one_order(schedule, own, Random(n)) for n in range(100)]
        rho, best = map(mean, zip(*found, strict=True))
        share = schedule.count(own) / math.comb(64, 2)
        show(name, f"{share:.0%} of the matches, correlation {rho:.3f}, best first in {best:.0%}")


def one_order(schedule, field, random):
    elo = {id_: random.gauss(0, 200) for id_ in field.players}

    def play(table):
        one, other = table
        chance = 1 / (1 + 10 ** ((elo[other] - elo[one]) / 400))
        share = mean(random.random() < chance for _ in range(4))
        return {one: share, other: 1 - share}

    stages, results, played = schedule.stages(field), None, []
    try:
        while True:
            played += (results := list(map(play, stages.send(results))))
    except StopIteration as end:
        by_wins = sorted(elo, key=lambda id_: -mean(x[id_] for x in played if id_ in x))
        found = list(end.value.ranks) if end.value else by_wins
    truth = sorted(elo, key=elo.get, reverse=True)
    return correlation(list(map(truth.index, found)), list(range(64))), found[0] == truth[0]


def pairing():
    random = Random(1)
    for size, seats in itertools.product([1000], [2, 6]):
        took = seconds(
            contest, Swiss().with_keys({}), field_of(size, seats), lambda _: random.random()
        )
        show(f"Pairing a Swiss stage of {size:,} players at {seats} seats", f"{took / 10:.2f} s")


if __name__ == "__main__":
    main({"errors": errors, "power": power, "order": order, "pairing": pairing})
