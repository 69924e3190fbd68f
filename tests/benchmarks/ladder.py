"""What a cumulative season costs, and how well it ranks."""

import resource
import shutil
from statistics import fmean

from common import league_file, main, player, scratch, show
from cutcard import load_league, read_standings, run_league
from cutcard.core.referee import Answering
from helpers import cutcard
from ladders import Ladder, term
from whole_class import without_processes


def cpu_seconds(*arguments):
    """Of the command and all its processes, since the machine may be busy."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    cutcard(*arguments)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def nights():
    """Nobody resubmits, so every earlier match counts, which costs the most."""
    files = {f"p{n:02}.py": player(f"name = 'P{n}'", "highlow") for n in range(30)}
    settings = {"game": "highlow", "rounds": 10, "scoring": "rating"}
    settings |= {"schedule": "balanced", "tables_each": 6, "season": "cumulative"}
    with scratch() as folder:
        file = league_file(folder, files, contestants=["*.py"], **settings)
        command = ("run", file, "--new-deals", "--jobs", 1, "--out")
        with without_processes(lambda *_: Answering(lambda question: question.safe_move)):
            for name in ["short", *["long"] * 29]:
                run_league(load_league(file), folder / name, jobs=1, new_deals=True)
        # In turns and on copies, so that both meet the same load on the machine.
        times = {"short": [], "long": []}
        for turn in range(2):
            for name, own in times.items():
                copy = shutil.copytree(folder / name, folder / f"{name}{turn}")
                own.append(cpu_seconds(*command, copy))
        assert read_standings(copy).matches == 30 * read_standings(folder / "short").matches
    second, last = map(min, times.values())
    show(
        "CPU time of night 30, over night 2",
        f"{last / second:.2f} ({last:.1f} s, {second:.1f} s)",
        1.5,
    )


def order():
    for scoring, seats in [("chips", 2), ("chips", 4), ("wins", 2), ("rating", 2)]:
        season, alone = [], []
        for seed in range(3):
            with scratch() as folder:
                ladder, rows = term(folder, scoring, 40, seed, seats=seats, tables_each=6)
                season.append(ladder.agreement(rows))
                alone.append(ladder.agreement(ladder.last_night_alone()))
        what = f"{scoring} at {seats} seats: rank correlation of the season, of the last night"
        show(what, f"{fmean(season):.2f}, {fmean(alone):.2f}")


def gaming():
    """Among equals, some make a trivial edit whenever they are in the lower half."""
    shares = {"keeps": [], "edits": [], "new": []}
    for seed in range(10):
        with scratch() as folder:
            kinds = {f"p{n:02}": list(shares)[n % 3] for n in range(18)}
            ladder = Ladder(folder, dict.fromkeys(kinds, 0), "wins", tables_each=4, seed=seed)
            for _ in range(29):
                rows = ladder.night()
                for id_, kind in kinds.items():
                    if kind == "new" or (kind == "edits" and rows[id_].score < 0.5):
                        ladder.resubmit(id_)
            for id_, row in ladder.night().items():
                shares[kinds[id_]].append(row.score)
    for kind, scores in shares.items():
        show(f"Mean share of wins after 30 nights: {kind}", f"{fmean(scores):.3f}")


if __name__ == "__main__":
    main({"nights": nights, "order": order, "gaming": gaming})
