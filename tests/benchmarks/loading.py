"""What a match costs besides its play: libraries, a large handout, and starting a program.

Each figure is the processor time of a match, over all of cutcard's processes, once the first
matches of a league have been played. `BEFORE=/path/to/runner` adds the figures of another copy
of cutcard. `torch` needs PyTorch.
"""

import contextlib
import os
import subprocess
import sys
import time
from statistics import median

import psutil

from common import ROOT, league_file, main, on_one_core, player, scratch, show
from engines import agent, hosted, hosted_league

REPEATS = int(os.environ.get("REPEATS", "3"))
# It stops after each match that is stored, so that the time used so far can be read.
LEAGUE = """
import sys
from cutcard import load_league, run_league

def progress(doing, done, _):
    if doing == "matches" and done:
        print(done, flush=True)
        input()

standings = run_league(load_league(sys.argv[1]), out=sys.argv[2], jobs=1, progress=progress)
assert not any(row.expelled for row in standings.standings)
"""
# As in a course's Reversi: 60 moves of 1.5 ms, rules that import NumPy, and states that are sent.
BOARD = """
import copy, numpy

class State:
    def __init__(self):
        self.cells = [[0] * 8 for _ in range(8)]

    def around(self, row, column):
        steps = [(a * n, b * n) for a in (-1, 0, 1) for b in (-1, 0, 1) for n in range(1, 8)]
        return [self.cells[(row + a) % 8][(column + b) % 8] for a, b in steps]

    def moves(self):
        squares = [(r, c) for r in range(8) for c in range(8) if self.around(r, c)]
        return [(r, c) for r, c in squares if not self.cells[r][c]]

def play(agents):
    state = State()
    for turn in range(60):
        row, column = agents[turn % 2].move(copy.deepcopy(state.moves()), copy.deepcopy(state))
        state.cells[row][column] = 1 + turn % 2
    return [1, -1]
"""
# As in a course's Pong: 200 frames of 120 KB and 4 ms, with large libraries on both sides.
SCREEN = """
import numpy, scipy.ndimage

def play(agents):
    for turn in range(200):
        frame = numpy.zeros((200, 200, 3), numpy.uint8)
        frame[turn : turn + 5, turn : turn + 5] = 255
        agents[0].move(scipy.ndimage.gaussian_filter(frame, 3))
    return [1]
"""
WATCHER = agent(
    "return int(model.predict([given[0].mean(axis=(1, 2))])[0])",
    "import numpy\nfrom sklearn.linear_model import Ridge\nmodel = Ridge().fit(numpy.eye(200), range(200))",
)
NETWORK = player(
    """
    def __init__(self): self.net = torch.nn.Linear(1, 2)
    def hit_me(self, view): return bool(self.net(torch.ones(1))[0] > 1)
    """,
    before="import torch",
)


def _used(process):
    """The kernel's exact figure for each living process, and its ticks for their ended children."""
    total = 0.0
    for each in (process, *process.children(recursive=True)):
        with contextlib.suppress(OSError, psutil.Error):
            total += time.clock_gettime(~each.pid << 3 | 2) + sum(each.cpu_times()[2:4])
    return total


def match_time(file, runner=ROOT / "runner"):
    stamps = {}
    with scratch() as out:
        command = [sys.executable, "-c", LEAGUE, file, out / "results"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with psutil.Popen(command, env=os.environ | {"PYTHONPATH": str(runner)}, **pipes) as league:
            for line in league.stdout:
                stamps[int(line)] = _used(league)
                os.write(league.stdin.fileno(), b"\n")
    assert league.returncode == 0
    first, last = min(done for done in stamps if done > 1), max(stamps)
    return (stamps[last] - stamps[first]) / (last - first)


def direct_time(rules, source, seats, matches):
    """That of the course's own runner, which imports everything once for all its matches."""
    code = (
        f"{rules}\n{source}\nplay([Agent()] * {seats})\nbegan = time.process_time()\n"
        f"for _ in range({matches}): play([Agent() for _ in range({seats})])\n"
        f"print((time.process_time() - began) / {matches})"
    )
    variables = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    return float(subprocess.check_output([sys.executable, "-c", code], env=variables))


def compare(what, measure, target):
    """`measure` gives a copy of cutcard's seconds. The copies take turns."""
    runners = [ROOT / "runner", *filter(None, [os.environ.get("BEFORE")])]
    with on_one_core():
        now, *before = map(
            median, zip(*([*map(measure, runners)] for _ in range(REPEATS)), strict=True)
        )
    figures = "".join(f", and {x * 1000:.1f} ms before: {x / now:.1f} times" for x in before)
    show(what, f"{now * 1000:.1f} ms{figures}", target)
    return [now, *before]


def _course(what, rules, source, seats, deals, target):
    plugin = hosted(
        "return rules.play([x.call('agent:Agent') for x in seats])", seats, before="import rules"
    )
    work = {f"s{n}.py": source + "\n" * n for n in range(seats)}
    with scratch() as folder:
        schedule = "round_robin" if seats > 1 else "gauntlet"
        file = hosted_league(
            folder, plugin, work, {"rules.py": rules}, deals=deals, schedule=schedule
        )
        times = compare(what, lambda runner: match_time(file, runner), None)
    with on_one_core():
        direct = median(direct_time(rules, source, seats, deals) for _ in range(REPEATS))
    ratios = ", and before ".join(f"{each / direct:.2f}" for each in times)
    show(f"  over its own runner's {direct * 1000:.1f} ms", ratios, target)


def board():
    _course("A board game that imports NumPy", BOARD, agent("return given[0][0]"), 2, 8, 1.8)


def screen():
    _course("A video game that imports SciPy and scikit-learn", SCREEN, WATCHER, 1, 5, 1.3)


def torch():
    with scratch() as folder:
        settings = {"contestants": ["a.py"], "schedule": "gauntlet", "deals": 6, "rounds": 10}
        file = league_file(folder, {"a.py": NETWORK}, **settings, limits={"memory": "1GB"})
        compare("A PyTorch player's match", lambda runner: match_time(file, runner), "15 times")


def program(moves=40):
    run = f"return [sum(int(seats[0].run({{'in': '1'}}, read='out')) for _ in range({moves}))]"
    plugin = hosted(run, 1, entry="[Program('bot.py', 'python bot.py')]")
    work = {"a/bot.py": "import random\nopen('out', 'w').write(open('in').read())\n"}
    with scratch() as folder:
        file = hosted_league(folder, plugin, work, deals=5, schedule="gauntlet")
        what = "A move of a Python program that runs once a move"
        compare(what, lambda runner: match_time(file, runner) / moves, "2 times")


def handout(students=6):
    """The engine and two seats each need it."""
    plugin = hosted("return [seat.call('agent:Agent').move() for seat in seats]")
    work = {f"s{n}.py": agent(f"return {n}") for n in range(students)}
    with scratch() as small, scratch() as large:
        files = [hosted_league(x, plugin, work, deals=2) for x in (small, large)]
        for number in range(900):
            path = large / f"handout/data/{number % 30}/{number}.bin"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(os.urandom(20 * 2**20 // 900))
        extra = lambda runner: match_time(files[1], runner) - match_time(files[0], runner)  # noqa: E731
        compare("What 900 files of 20 MB add to a match", extra, "10 times")
        subprocess.run([sys.executable, "-m", "cutcard", "run", files[1]], capture_output=True)
        stored = subprocess.check_output(["du", "-sm", large / "results"], text=True).split()[0]
        show(f"  and the results of {students} students", f"{stored} MB")


if __name__ == "__main__":
    main({x.__name__: x for x in (board, screen, program, handout, torch)})
