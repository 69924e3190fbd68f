"""What further deals save in a simulated class of 150, and whether its marks stay true."""

from functools import partial
from statistics import fmean, stdev

from common import main, scratch, show
from made_up import league_with
from simulated_class import (
    BY_SCORE,
    BY_WINS,
    Simulation,
    figures,
    gain_by_slowness,
    scorer,
    scorers,
    winner,
    winners,
)


def simulate(name, criteria, make_class, classes, **options):
    with scratch() as folder:
        found = figures(folder, criteria, make_class, classes, **options)
    print(f"{name}, over {classes} classes:")
    show("  The widest margin", found.widest, "at most 2")
    show("  Matches, over one number of deals'", f"{found.share_of_matches:.2f}", "at most 0.4")
    show("  Margins that cover the true mark", f"{found.coverage:.1%}", "at least 92%")
    biases = ", ".join(f"{each:+.2f}" for each in found.biases)
    show("  The bias in each third, the weakest first", biases, "under 0.2")


def stopping():
    """A few classes are too few to show a bias, since all in a class share some luck.

    So each mark is set beside that of the same results on a number of deals fixed beforehand.
    """
    cases = [(f"Winning {p:.0%}", BY_WINS, winner(p), True) for p in (0.6, 0.8, 0.95)]
    cases += [(f"A gap of {x}, unshared", BY_SCORE, scorer(x), False) for x in (0.03, 0.2, 0.5)]
    for name, criteria, law, shared in cases:
        with scratch() as folder:
            league = league_with(folder, criteria, deals=None)
        pilot, *runs = (Simulation(league, {"s": law}, seed, shared).run() for seed in range(31))
        gains = [x.grade("s").points - x.grade("s", pilot.deals["s"]).points for x in runs]
        figure = f"{fmean(gains):+.2f} (standard error {stdev(gains) / len(gains) ** 0.5:.2f})"
        show(f"{name}: the bias from stopping when narrow", figure, "under 0.2")


def slowness():
    for deals in (5, 20, 100):
        with scratch() as folder:
            gain = gain_by_slowness(folder, deals, runs=1000)
        show(f"Points gained by losing slowly, with time for {deals} further deals", f"{gain:+.2f}")


if __name__ == "__main__":
    by_score = partial(simulate, criteria=BY_SCORE, make_class=scorers)
    main(
        {
            "scores": partial(by_score, "A score beside a reference player's", classes=20),
            "unseeded": partial(by_score, "The same, with no luck shared", classes=4, shared=False),
            "wins": partial(simulate, "A share of wins", BY_WINS, winners, classes=2),
            "stopping": stopping,
            "slowness": slowness,
        }
    )
