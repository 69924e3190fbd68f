"""cutcard beside a bare pipe and other runners, confined and with results stored."""

import contextlib
import json
import os
import subprocess
import sys
import time
from random import Random
from statistics import median

from common import (
    ROOT,
    cutcard,
    league_file,
    main,
    on_one_core,
    player,
    scratch,
    seconds,
    show,
    student,
)
from cutcard import load_league, run_league
from cutcard.core.referee import read_moves
from cutcard.core.text import Context
from cutcard.league.plan import Plan
from cutcard.league.runner import open_runner
from cutcard.match.live import LiveMatch
from cutcard.match.seat import ProcessSeat
from cutcard.store.store import Store

REPEATS = 7
ECHO = """
import json, os
while line := os.read(0, 4096):
    os.write(1, json.dumps({"id": json.loads(line.decode())["id"], "answer": False}).encode() + b"\\n")
"""
QUESTION = {
    "type": "ask",
    "events": [{"event": "notify_card", "card": "5D", "seat": 3, "hand": 0}] * 3,
    "ask": "hit_me",
    "view": {"hand": ["TC", "6D"], "dealer": "9S", "bet": 10, "chips": 990},
}
FOLLOWER = player(
    """
    count = 0
    def notify_card(self, card, seat, hand): self.count += card.points
    def hit_me(self, view): return view.hand.total < 17
    """
)
RANDOM_DROPPER = """
import random
from connect_four import ConnectFourPlayer
class Mine(ConnectFourPlayer):
    def choose(self, view): return random.choice(view.legal)
"""


def floor(exchanges=30_000):
    """Exchanges a second between a parent and six children, with no game."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    children = [subprocess.Popen([sys.executable, "-I", "-c", ECHO], **pipes) for _ in range(6)]
    ends = [(child.stdin.fileno(), child.stdout.fileno()) for child in children]

    def exchange(times):
        for number in range(times):
            to, back = ends[number % 6]
            os.write(to, json.dumps(QUESTION | {"id": number}).encode() + b"\n")
            assert json.loads(os.read(back, 4096).decode())["id"] == number

    exchange(60)
    rate = exchanges / seconds(exchange, exchanges)
    for child in children:
        child.communicate()
    return rate


def moves_by_match(results):
    with Store(results) as store:
        return [len(list(read_moves(store.match(id_)[1].moves))) for id_ in store.played()]


def rates(source=FOLLOWER, name="p.py", jobs=1, **settings):
    """Decisions and matches a second, from the first stored match to the last."""
    with scratch() as folder:
        seats = {"highlow": 4, "connect_four": 2}.get(settings.get("game"), 6)
        contestants = [{"id": f"p{n}", "path": name} for n in range(seats)]
        file = league_file(folder, {name: source}, contestants=contestants, **settings)
        stamps = {}

        def progress(doing, done, _):
            if doing == "matches" and done >= jobs:
                stamps[done] = time.perf_counter()

        standings = run_league(load_league(file), jobs=jobs, progress=progress)
        assert not any(row.expelled for row in standings.standings)
        moves = moves_by_match(folder / "results/league")
    per_second = (max(stamps) - min(stamps)) / (stamps[max(stamps)] - stamps[min(stamps)])
    return per_second * sum(moves) / len(moves), per_second


def pelitas_moves():
    from pelita.game import run_game
    from pelita.maze_generator import generate_maze

    with scratch() as folder:
        (folder / "team.py").write_text(
            "TEAM_NAME = 't'\ndef move(bot, state): return bot.position"
        )
        layout, teams = generate_maze(rng=Random(1)), [str(folder / "team.py")] * 2
        short, long = (
            seconds(run_game, teams, layout_dict=layout, max_rounds=rounds, print_result=False)
            for rounds in (1, 1001)
        )
    return 4000 / (long - short)


def decisions():
    """A decision's time is split about evenly between the referee and the player.

    Looking at every seat's memory, threads and files takes about 8% of a long match. Starting and
    ending the seats is a fifth of a match of 100 rounds.
    """
    with on_one_core():
        runs = [
            (floor(), rates(rounds=1000)[0], rates(rounds=100, deals=4)[0]) for _ in range(REPEATS)
        ]
    bare = median(run[0] for run in runs)
    show("The floor, exchanges a second", f"{bare:,.0f}")
    for index, rounds, target in [(1, "1,000", 0.95), (2, "100", 0.8)]:
        rate, ratio = median(r[index] for r in runs), median(r[index] / r[0] for r in runs)
        show(
            f"Six-seat Blackjack, matches of {rounds} rounds, decisions a second",
            f"{rate:,.0f} ({ratio:.2f} of the floor)",
            target,
        )


def pelita():
    with on_one_core():
        others, bare = (median(each() for _ in range(3)) for each in (pelitas_moves, floor))
    show("Pelita, moves a second", f"{others:,.0f} ({others / bare:.2f} of the floor)")


def jobs():
    ratios = [
        rates(rounds=200, deals=8, jobs=2)[0] / rates(rounds=200, deals=4)[0]
        for _ in range(REPEATS)
    ]
    show("Two jobs over one job", f"{median(ratios):.2f}")


def starting():
    """Over half of the time is in the child, which copies about 650 pages of the template."""

    def bare():
        return seconds(subprocess.run, [sys.executable, "-c", "pass"])

    with scratch() as folder, on_one_core():
        league = load_league(league_file(folder, {"p.py": FOLLOWER}, contestants=["p.py"]))
        with open_runner(league, Context()) as runner:
            entrants = {"p": runner.prepare(league.contestants)["p"].entrant}
            plan = Plan(league, "", entrants)
            spec = plan.spec(next(plan.fixtures()))

            def start_and_end():
                seat = ProcessSeat(
                    1, LiveMatch(spec, league.game, runner.sandbox, runner.snapshots)
                )
                seat.start()
                seat.finish()
                seat.leave()

            pairs = [(seconds(start_and_end), bare()) for _ in range(100)]
        command = [os.path.join(os.path.dirname(sys.executable), "cutcard"), "--help"]
        helps = [seconds(subprocess.run, command, capture_output=True) / bare() for _ in range(30)]
    ours, python = (median(column) for column in zip(*pairs, strict=True))
    show(
        "Starting and ending a confined player, over `python -c pass`",
        f"{ours / python:.2f} ({ours * 1e3:.1f} ms, {python * 1e3:.1f} ms)",
    )
    show("`cutcard --help`, over `python -c pass`", f"{median(helps):.1f}")


def java():
    """Starting is about 60% of a JVM's time in 50 rounds. A class archive does not shorten it."""
    source = (ROOT / "contestants/other/java/BlackjackStarter.java").read_text()
    (_, short), (rate, long) = (rates(source, "BlackjackStarter.java", rounds=n) for n in (1, 2000))
    show("Java: starting and ending a player", f"{1000 / short / 6:.0f} ms")
    show("Java: a decision", f"{1e6 * (1 / long - 1 / short) / (rate / long):.0f} microseconds")


def highlow():
    """Most of so short a match is starting its four players, so the floor is four bare Pythons."""

    def bare():
        return 4 * seconds(subprocess.run, [sys.executable, "-c", "pass"])

    source = player(game="highlow")
    runs = [(rates(source, game="highlow", rounds=10, deals=12)[1], bare()) for _ in range(REPEATS)]
    show(
        "A ten-round HighLow match, over four times `python -c pass`",
        f"{median(1 / (a * b) for a, b in runs):.2f} ({median(a for a, _ in runs):.0f} a second)",
        "below 1",
    )


def connect_four():
    with contextlib.redirect_stdout(None):  # it lists the games whose packages are missing
        from kaggle_environments import make

    def theirs(games=40):
        connectx = make("connectx")
        return games / seconds(lambda: [connectx.run(["random", "random"]) for _ in range(games)])

    def ours():
        plugin = str(ROOT / "configs/connect_four/plugin.py")
        return rates(RANDOM_DROPPER, game="connect_four", plugins=[plugin], rounds=1, deals=40)[1]

    with on_one_core():
        runs = [(ours(), theirs()) for _ in range(REPEATS)]
    show(
        "Connect Four games a second, over kaggle-environments' ConnectX",
        f"{median(a / b for a, b in runs):.2f} ({median(a for a, _ in runs):.0f} a second)",
        "above 1",
    )


def libraries():
    """scikit-learn's template has 190 MB in about 1,300 mappings, which slows every fork.

    The kernel copies and frees its page tables for each seat, and lists them for the disk guard.
    Reusing a process would avoid that, but would carry state from one match to the next.
    """
    imports = {"numpy": "import numpy", "sklearn": "import sklearn.linear_model"}

    def league(before="", **settings):
        source = player(game="highlow", before=before)
        return rates(source, game="highlow", rounds=10, **{"deals": 15} | settings)[1]

    for name, line in imports.items():
        runs = [(league(), league(line, preload=[name]), league(line, deals=1)) for _ in range(3)]
        preloaded, fresh = (median(run[0] / run[n] for run in runs) for n in (1, 2))
        show(
            f"A HighLow league with {name}, over a plain one",
            f"{preloaded:.2f} ({fresh:.1f} without preload)",
            1.3,
        )


def memory():
    def peak(rounds):
        with scratch() as folder:
            code = "import resource, sys, cutcard.cli; cutcard.cli.main(sys.argv[1:]); print(resource.getrusage(0).ru_maxrss)"
            arguments = [
                "play",
                "blackjack",
                *["builtin:counter"] * 6,
                "--chips",
                "1000000",
                "--quiet",
            ]
            done = subprocess.run(
                [sys.executable, "-c", code, *arguments, "--rounds", str(rounds)],
                cwd=folder,
                capture_output=True,
                check=True,
            )
            return int(done.stdout.split()[-1]) / 1024

    short, long = peak(2000), peak(20_000)
    show("The referee's memory in 20,000 rounds, over 2,000", f"{long / short:.2f} ({long:.0f} MB)")


def grading():
    criteria = [
        {"points": 1, "test": "score", "zero_at": "builtin:drone", "full_at": "builtin:basic"}
    ]
    with scratch() as folder:
        files = {f"all/s{n}.py": student(n) for n in range(150)}
        settings = {
            "rounds": 500,
            "deals": 10,
            "rules": {"max_bet": 20},
            "scoring": "luck_adjusted",
        }
        file = league_file(
            folder,
            files,
            submissions="all",
            schedule="gauntlet",
            grading={"criteria": criteria},
            **settings,
        )
        show(
            "Grading 150 students on 5,000 hands each, alone at the table",
            f"{seconds(cutcard, 'grade', file, timeout=None):.0f} s",
        )
        show(
            "Grading them again, with nothing changed",
            f"{seconds(cutcard, 'grade', file, timeout=None):.0f} s",
        )


if __name__ == "__main__":
    targets = (libraries, decisions, highlow, connect_four)
    main(
        {part.__name__: part for part in (*targets, pelita, jobs, starting, java, memory, grading)}
    )
