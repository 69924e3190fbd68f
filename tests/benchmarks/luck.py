"""What adjusting for luck does to bias, variance, rankings and time. The real games, in process."""

import random
from concurrent.futures import ProcessPoolExecutor
from statistics import fmean, median, stdev, variance

from common import main, show
from cutcard.games.blackjack import Blackjack, players
from cutcard.games.highlow import HighLow
from cutcard.games.highlow import players as highlow_players
from cutcard.testing import simulate
from speed import rates

REFERENCE = {"reshuffle_below": 52, "see_own_hole_card": True}
EXACT = [
    (players.Drone, "play_on", -0.153919),
    (players.Dealer, "play_on", -0.059131),
    (players.NeverBust, "play_on", -0.056018),
    (players.Basic, "one_card", -0.000414),
    (players.Basic, "play_on", 0.000985),
]


class Martingale(players.Dealer):
    losses = 0

    def make_bet(self, view):
        return min(2**self.losses, view.max_bet)

    def notify_result(self, change, seat):
        if seat == self.seat and change:
            self.losses = self.losses + 1 if change < 0 else 0


class Quarter(players.Basic):
    """Betting all would be no check: it ends broke in every match of any sample we can play."""

    def make_bet(self, view):
        return max(view.min_bet, view.max_bet // 4)


class Flawed(players.Basic):
    """Basic strategy, but it stands on every hard 12 to 16 against some of the dealer's cards."""

    against = ()

    def hit_me(self, view):
        timid = view.dealer.points in self.against and not view.hand.soft and view.hand.total >= 12
        return not timid and super().hit_me(view)


LADDER = [(), (7,), (7, 8), (7, 8, 9, 1), (7, 8, 9, 1, 10)]
LADDER = [type(f"Flawed{n}", (Flawed,), {"against": against}) for n, against in enumerate(LADDER)]
globals().update({each.__name__: each for each in LADDER})  # so that they can be pickled


def _play(job):
    seats, rounds, rules, seed = job
    random.seed(seed)  # `simulate` seeds the deal, but not the players
    match = simulate(
        Blackjack(), seats, rounds=rounds, chips=1000, rules=rules, seed=seed, watch=id
    )
    return [(match.scores[seat] / rounds, match.luck[seat] / rounds) for seat in match.scores]


def matches(seats, rounds, rules, count):
    """For each seat, its raw result and its luck for a hand, in each match."""
    jobs = [(seats, rounds, rules, f"luck {number}") for number in range(count)]
    with ProcessPoolExecutor() as pool:
        return list(zip(*pool.map(_play, jobs, chunksize=10), strict=True))


def errors(values, truth):
    return (fmean(values) - truth) / (stdev(values) / len(values) ** 0.5)


def cut(results):
    return variance(raw for raw, _ in results) / variance(raw - luck for raw, luck in results)


def bias():
    for policy, split_aces, exact in EXACT:
        [results] = matches([policy], 50, REFERENCE | {"split_aces": split_aces}, 2000)
        adjusted = [raw - luck for raw, luck in results]
        show(
            f"{policy.__name__}, {split_aces}: adjusted mean, standard errors off, variance cut",
            f"{fmean(adjusted):+.5f}, {errors(adjusted, exact):+.1f}, {cut(results):.0f}",
        )
    seats = [players.Counter, players.Random, Martingale, Quarter, players.Basic, players.Dealer]
    for policy, results in zip(seats, matches(seats, 20, {}, 2500), strict=True):
        show(
            f"{policy.__name__}, six seats, default rules: luck in standard errors, variance cut",
            f"{errors([luck for _, luck in results], 0):+.1f}, {cut(results):.0f}",
        )


def tables():
    for seats, below in [(1, 26), (6, 52), (6, 26)]:
        cuts = [
            cut(matches([policy] * seats, 10, {"reshuffle_below": below}, 1000)[0])
            for policy in (players.Basic, players.Dealer)
        ]
        show(
            f"Variance cut for basic and dealer: {seats} seats, reshuffle_below {below}",
            "{:.0f}, {:.0f}".format(*cuts),
        )


def ranking(leagues=60):
    # A gauntlet: all five get the same deals. Ten matches of 500 hands make a league.
    results = [matches([each], 500, {"reshuffle_below": 52}, 10 * leagues)[0] for each in LADDER]
    show(
        "The five players' strengths",
        ", ".join(f"{fmean(r - k for r, k in each):+.3f}" for each in results),
    )
    for name, weight in [("luck-adjusted", 1), ("raw", 0)]:
        right = 0
        for start in range(0, 10 * leagues, 10):
            scores = [
                fmean(r - weight * k for r, k in each[start : start + 10]) for each in results
            ]
            right += scores == sorted(scores, reverse=True)
        show(f"Leagues of 5,000 hands that rank all five rightly, {name}", f"{right} of {leagues}")


def highlow():
    counter, drone, swapper = (
        highlow_players.Counter,
        highlow_players.Drone,
        highlow_players.Swapper,
    )
    for table in (
        [swapper, *[drone] * 3],
        [counter, *[drone] * 3],
        [counter, swapper, highlow_players.Random, drone],
    ):
        deals = []
        for seed in map(str, range(400)):
            random.seed(seed)
            played = [
                simulate(HighLow(), table[4 - n :] + table[: 4 - n], seed=seed) for n in range(4)
            ]
            deals.append(
                [
                    sum(getattr(m, what)[n] for n, m in enumerate(played, 1))
                    for what in ("scores", "luck")
                ]
            )
        show(
            f"HighLow, {' '.join(each.__name__ for each in table)}: variance cut beyond rotation",
            f"{cut(deals):.1f}",
        )


def cost():
    ratios = [
        rates(rounds=100, deals=5)[0] / rates(rounds=100, deals=5, scoring="luck_adjusted")[0]
        for _ in range(7)
    ]
    show("A six-seat league's time when adjusted, over its time for chips", f"{median(ratios):.2f}")


if __name__ == "__main__":
    main({part.__name__: part for part in (bias, tables, ranking, highlow, cost)})
