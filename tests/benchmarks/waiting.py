"""What teachers and students wait for, beside a bare pipe and beside a run with nothing to do.

The questions alone set a floor. `check` asks a Blackjack player about 12,800 of them, over 2,749
hands in 12 matches. `grade` asks about 210 in a match of 50 rounds, and starting and ending the
seat takes nearly as long as those do.
"""

import shutil
from statistics import median

from common import ROOT, cutcard, league_file, main, scratch, seconds, show, student, zipped
from speed import floor, moves_by_match

REPEATS = 3
STARTER = (ROOT / "contestants/other/java/BlackjackStarter.java").read_text()
HOMEWORK = {  # as in configs/grading.yaml, but with fewer deals
    "seats": 1,
    "rules": {"reshuffle_below": 52},
    "scoring": "per_bet",
    "schedule": "gauntlet",
    "rounds": 50,
    "chips": 10_000,
    "grading": {
        "coaching": True,
        "criteria": [
            {"points": 20, "test": "no_faults"},
            {"points": 40, "test": "score", "zero_at": "builtin:drone", "full_at": "builtin:basic"},
        ],
    },
}


def python_class(size, edit):
    return {f"all/s{n}.py": f"# {edit}\n{student(n)}" for n in range(size)}


def java_class(size, edit):
    sources = (f"// {n} {edit}\n" + STARTER.replace("< 12", f"< {12 + n % 7}") for n in range(size))
    return {f"all/s{n}.zip": zipped({"BlackjackStarter.java": x}) for n, x in enumerate(sources)}


def measure(what, command, a_class, size, **settings):
    """Time a command after every submission has been edited, and then with no file changed."""
    with scratch() as folder, scratch() as cache:
        options = {"env": {"XDG_CACHE_HOME": str(cache)}, "cwd": folder, "timeout": None}
        runs = []
        for edit in range(1 + REPEATS):
            shutil.rmtree(folder / "results", ignore_errors=True)
            league_file(folder, a_class(size, edit), submissions="all", **settings)
            runs.append([seconds(cutcard, *command.split(), **options) for _ in range(2)])
        # The first run also fills the cache with cutcard's own Java classes.
        (first, _), *runs = runs
        wait = median(edited for edited, _ in runs)
        show(what, f"{wait:.1f} s")
        show("    the first time on a machine, over that", f"{first / wait:.2f}")
        ratio = median(again / edited for edited, again in runs)
        show("    again with no file changed, over that", f"{ratio:.2f}", "at most 0.75")
        if command.startswith("grade"):
            bare = sum(moves_by_match(folder / "results/league")) / floor()
            show("    over the floor's time for as many questions", f"{wait / bare:.2f}")


def grade_python():
    what = "`grade`, 12 Python students on 20 deals"
    measure(what, "grade league.yaml", python_class, 12, deals=20, **HOMEWORK)


def grade_java():
    what = "`grade`, 6 Java students on 10 deals"
    measure(what, "grade league.yaml", java_class, 6, deals=10, **HOMEWORK)


def check_python():
    measure(
        "`check`, one Python player", "check league.yaml all/s0.py", python_class, 8, rounds=100
    )
    measure("`check`, 8 Python players", "check league.yaml", python_class, 8, rounds=100)


def check_java():
    measure("`check`, one Java player", "check league.yaml all/s0.zip", java_class, 6, rounds=100)
    measure("`check`, 6 Java players", "check league.yaml", java_class, 6, rounds=100)


if __name__ == "__main__":
    main({part.__name__: part for part in (grade_python, grade_java, check_python, check_java)})
