"""What margins cost, and how often they hold the true mark."""

import functools
import os
import time

from common import main, scratch, show, student
from courses import course, grade
from coverage_of_margins import cases, coverage
from cutcard.grading.margins import Margins
from cutcard.grading.rubric.readings import _Readings
from helpers import numbers_league

WINS = {"test": "win_rate", "against": "builtin:zero"}


def cpu_seconds():
    """Ours and that of the workers and players, which count once they have ended."""
    return sum(os.times()[:4])


def timed(method, spent):
    @functools.wraps(method)
    def call(*arguments):
        began = time.process_time()
        try:
            return method(*arguments)
        finally:
            spent.append(time.process_time() - began)

    return call


def shortest_matches(folder):
    """The worst case: as few matches as give a margin, each of one move, and many criteria."""
    criteria = [
        WINS | {"name": "First", "role": 1, "steps": {"50%": 5, "90%": 20}},
        WINS | {"name": "Second", "role": 2, "requires": "First"},
        {"name": "Median", "test": "score", "summary": "median", "zero_at": 0, "full_at": 60},
        {"name": "Best", "test": "score", "best": 3, "zero_at": 0, "full_at": 90},
        {"name": "Rank", "test": "rank", "full_at": 1, "zero_at": 150},
    ]
    grading = {"criteria": [each | {"points": 20} for each in criteria]}
    settings = {"schedule": "gauntlet", "opponents": ["builtin:zero"], "rules": {"noise": 50}}
    picks = {f"s{n}": n % 30 for n in range(150)}
    return numbers_league(folder, picks, deals=5, grading=grading, **settings)


def blackjack(folder):
    return course(
        folder, {f"s{n}.py": student(n) for n in range(150)}, deals=10, rounds=50, seats=1
    )


def cost():
    """All of `Margins`, and all the gathering of results, of which the marks need some anyway."""
    spent = []
    for kind, names in [
        (Margins, ["__init__", "by_criterion", "is_close", "each_way"]),
        (_Readings, ["add", "estimates"]),
    ]:
        for name in names:
            setattr(kind, name, timed(getattr(kind, name), spent))
    for league in (blackjack, shortest_matches):
        with scratch() as folder:
            file = league(folder)
            for what in ("grading", "grading again"):
                spent.clear()
                began = cpu_seconds()
                grade(file)
                rest = cpu_seconds() - began - sum(spent)
                figure = f"{sum(spent) / rest:.1%} ({sum(spent):.2f} s and {rest:.1f} s)"
                show(
                    f"{league.__name__}: CPU time that margins add to {what}", figure, "at most 10%"
                )


def covered():
    for name, case in cases().items():
        with scratch() as folder:
            show(name, f"{coverage(folder, case, 1000):.1%}", "at least 92%")


if __name__ == "__main__":
    main({"cost": cost, "coverage": covered})
