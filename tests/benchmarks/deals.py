"""What further deals save in a simulated class of 150, and whether its marks stay true."""

from functools import partial

from common import main, scratch, show
from simulated_class import BY_SCORE, BY_WINS, figures, gain_by_slowness, scorers, winners

# A whole class shares the reference player's luck, so only many small ones show a bias.
UNSEEDED = {"shared": False, "classes": 200, "size": 3}


def simulate(name, criteria, make_class, classes, **options):
    with scratch() as folder:
        found = figures(folder, criteria, make_class, classes, **options)
    print(f"{name}, over {classes} classes:")
    show("  The widest margin", found.widest, "at most 2")
    show("  Matches, over one number of deals'", f"{found.share_of_matches:.2f}", "at most 0.4")
    show("  Margins that cover the true mark", f"{found.coverage:.1%}", "at least 92%")
    biases = ", ".join(f"{each:+.2f}" for each in found.biases)
    show("  The bias in each third, the weakest first", biases, "under 0.2")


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
            "unseeded": partial(by_score, "The same, with no luck shared", **UNSEEDED),
            "wins": partial(simulate, "A share of wins", BY_WINS, winners, classes=2),
            "slowness": slowness,
        }
    )
