"""Results of whole classes, played by the real schedules and referee but without processes."""

import contextlib
from random import Random
from unittest import mock

from cutcard import load_league, run_league
from cutcard.core.faults import FaultKind, PlayerError, Reason
from cutcard.core.referee import Answering
from cutcard.league.runner import Runner
from cutcard.match.play import play_match
from cutcard.publish.site.pages import build_report
from helpers import NUMBERS, tiny_league
from ladders import Ladder

NAMES = {0: "Siobhán O\u2019Madeup", 1: "Jean-Luc D'Example", 2: "<img src=x onerror=window.ran=1>"}
BUGGY = "student005"


def two_bugs(random, seat):
    """One exception from either of two lines, at any depth."""
    frames = ['  File "a.py", line 3, in pick'] * random.randint(1, 3)
    frames.append(f'  File "a.py", line {10 if seat == 1 else 20}, in search')
    facts = {"method": "pick", "type": "KeyError", "error": "KeyError", "quote": "\n".join(frames)}
    return PlayerError(FaultKind.EXCEPTION, Reason.RAISED, **facts)


def picking(id_, deal, seat):
    """The lower its number, the better it plays."""

    def answer(_):
        random = Random(deal + id_)
        if id_ == BUGGY and random.random() < 0.7:
            raise two_bugs(random, seat)
        return min(max(round(random.gauss(60 - int(id_[-3:]) / 5, 8)), 0), 99)

    return Answering(answer)


def without_processes(sitter, most_matches=10**6):
    """While it is entered, `sitter` takes every seat. A run is interrupted after `most_matches`."""
    left = iter(range(most_matches))

    def play_all(runner, specs):
        batch = []
        for _, spec in zip(left, specs, strict=False):
            guests = {n: sitter(each.id, spec.deal, n) for n, each in enumerate(spec.seats, 1)}
            game = runner.league.game
            batch.append(play_match(spec, game, runner.sandbox, runner.snapshots, guests=guests))
        yield batch
        if batch and not left.__length_hint__():
            raise KeyboardInterrupt

    return mock.patch.object(Runner, "play_all", play_all)


def play(folder, size, seats=2, most_matches=10**6, **settings):
    """Gives the results folder."""
    ids = [f"student{n:03}" for n in range(size)]
    names = [NAMES.get(n, f"Madeup Person {n}") for n in range(size)]
    roster = "id,name\n" + "".join(f"{x},{y}\n" for x, y in zip(ids, names, strict=True))
    game = NUMBERS.replace("min_seats = max_seats = 2", f"min_seats = max_seats = {seats}")
    settings |= {"seed": "a-made-up-seed-for-a-class", "sandbox": "off", "roster": "names.csv"}
    settings["contestants"] = [{"id": id_, "path": "builtin:zero"} for id_ in ids]
    file = tiny_league(folder, game, {}, {"names.csv": roster}, **settings)
    with without_processes(picking, most_matches), contextlib.suppress(KeyboardInterrupt):
        run_league(load_league(file), jobs=1)
    return folder / "results/league"


def published(results, **options):
    build_report(results, results / "report", **{"anonymous": False} | options)
    return results / "report"


def league_of_150(folder):
    """Its second run, so that there are moves."""
    for tables in (1, 6):
        results = play(folder, 150, 4, schedule="balanced", tables_each=tables, scoring="wins")
    return published(results)


def knockout_of_40(folder, most_matches=10**6):
    return published(
        play(folder, 40, 2, most_matches, schedule="knockout", seeding="listed", deals=6)
    )


def swiss_of_40(folder):
    return published(play(folder, 40, 3, schedule="swiss", stages=3, scoring="wins"))


def season_of_60(folder):
    """p00 leaves half way, p01 misses the last night but one, and p20 comes for the last."""
    ladder = Ladder(folder, {f"p{n:02}": -n / 5 for n in range(20)}, "chips", tables_each=1)
    ladder.change(is_cumulative=False)
    for night in range(1, 61):
        for id_ in {30: ["p00"], 59: ["p01"]}.get(night, []):
            del ladder.strengths[id_]
        ladder.strengths |= {"p01": 0, "p20": 0} if night == 60 else {}
        ids = list(ladder.strengths)
        ladder.night(list(zip(ids, [*ids[1:], ids[0]], strict=True)))
    return published(folder)
