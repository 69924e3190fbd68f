"""What hosting costs a course's engine, beside calling its agents directly."""

import time
from statistics import median

from common import BURN, main, on_one_core, scratch, seconds, show
from cutcard import load_league, run_league
from engines import agent, hosted, hosted_league
from speed import rates

REPEATS, MOVES = 3, 40
SEARCHER = agent("burn(0.02); return 1", BURN)
ENGINE = f"""
def play(agents):
    board = [[0] * 8 for _ in range(8)]
    for move in range({MOVES}):
        board[move % 8][move // 8] = agents[move % 2].move(board)
    return [1, -1]
"""
# The engine times its own calls, and gives the seconds for one as the score.
CALLS = """
    agent, given = seats[0].call('agent:Agent'), {given}
    agent.move(given)
    began = time.perf_counter()
    for _ in range({calls}):
        agent.move(given)
    return [(time.perf_counter() - began) / {calls}]
"""


def hosted_match(matches=6):
    """The seconds for one, from the first stored match to the last. That includes every start."""
    plugin = hosted("return play([seat.call('agent:Agent') for seat in seats])", before=ENGINE)
    stamps = {}
    with scratch() as folder:
        work = {"a.py": SEARCHER, "b.py": SEARCHER + "\n"}
        file = hosted_league(folder, plugin, work, deals=matches // 2)

        def progress(doing, done, _):
            if doing == "matches" and done:
                stamps[done] = time.perf_counter()

        run_league(load_league(file), jobs=1, progress=progress)
    return (stamps[max(stamps)] - stamps[min(stamps)]) / (max(stamps) - min(stamps))


def direct_match():
    names = {}
    exec(ENGINE + SEARCHER, names)
    return seconds(names["play"], [names["Agent"](), names["Agent"]()])


def call(given, calls):
    plugin = hosted(CALLS.format(given=given, calls=calls), 1, before="import numpy")
    with scratch() as folder:
        file = hosted_league(folder, plugin, {"a.py": agent("return 1")}, schedule="gauntlet")
        [row] = run_league(load_league(file), jobs=1).standings
    assert not row.expelled
    return row.score


def searches():
    with on_one_core():
        ratio = median(hosted_match() / direct_match() for _ in range(REPEATS))
    show(f"{MOVES} moves of 20 ms, over the engine's direct calls", f"{ratio:.2f}", 1.3)


def calls():
    small, array = [], []
    with on_one_core():
        for _ in range(REPEATS):
            decision = 1 / rates(rounds=1000)[0]
            one = call("3", 5000)
            small.append(one / decision)
            array.append(call("numpy.arange(10_000.0)", 500) / one)
    show("A small call, over a built-in game's decision", f"{median(small):.2f}", 2)
    show("A call with 10,000 numbers, over a small call", f"{median(array):.1f}", 20)
    show("A small call", f"{one * 1e6:.0f} µs")


if __name__ == "__main__":
    main({"searches": searches, "calls": calls})
