"""What hosting costs a course's engine, beside calling its agents directly."""

import time
from statistics import median

from common import BURN, main, on_one_core, scratch, seconds, show
from cutcard import load_league, run_league
from engines import agent, hosted, hosted_league
from releases import Release, python

REPEATS, MOVES = 3, 40
SEARCHER = agent("burn(0.02); return 1", BURN)
ENGINE = f"""
def play(agents):
    board = [[0] * 8 for _ in range(8)]
    for move in range({MOVES}):
        board[move % 8][move // 8] = agents[move % 2].move(board)
    return [1, -1]
"""
BEFORE = "d6823e6"
# What each call is given, how many make a batch, and how many times as fast as before it should be.
GIVEN = {
    "a number": ("3", 100, 2),
    "a new 120 KB array": ("FRAME.copy()", 10, 4),
    "the same 120 KB array": ("FRAME", 10, 4),
}
# An engine's clock leaves out the referee's time, so this adds up the CPU time of all three
# processes. It gives the seconds for a call in a good batch, since the machine may be noisy.
TIMER = """
import numpy, time
FRAME = numpy.random.randint(256, size=(200, 200, 3), dtype="u1")
def seconds_a_call(call, pids):
    def used(): return sum(time.clock_gettime(~pid << 3 | 2) for pid in pids)
    batches = []
    for _ in range(60):
        began = used()
        for _ in range({calls}):
            call({given})
        batches.append((used() - began) / {calls})
    return sorted(batches)[5]
"""
CALLS = """
    agent = seats[0].call('agent:Agent')
    referee = int(open(f'/proc/{os.getppid()}/stat').read().rpartition(') ')[2].split()[1])
    return [seconds_a_call(lambda given: agent.move(given), [os.getpid(), referee, agent.pid()])]
"""
SCORE = """
import cutcard, sys
[row] = cutcard.run_league(cutcard.load_league(sys.argv[1]), jobs=1).standings
assert not row.expelled
print(row.score)
"""
# The floor: a pickle crosses a process that only passes it on, and a byte comes back.
RELAY = """
import os, pickle
def put(pipe, data):
    pipe.write(len(data).to_bytes(4) + data)
    pipe.flush()
def get(pipe):
    return pipe.read(int.from_bytes(pipe.read(4)))
def forked(serve):
    (their_in, out), (in_, their_out) = os.pipe(), os.pipe()
    if pid := os.fork():
        return pid, open(out, "wb"), open(in_, "rb")
    os.close(out)
    requests, replies = open(their_in, "rb"), open(their_out, "wb")
    while request := get(requests):
        put(replies, serve(request))
    os._exit(0)
def ask(child, data):
    put(child[1], data)
    return get(child[2])
player = forked(lambda request: (pickle.loads(request), b"1")[1])
relay = forked(lambda request: ask(player, request))
pids = [os.getpid(), relay[0], player[0]]
print(seconds_a_call(lambda given: ask(relay, pickle.dumps(given, 5)), pids))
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


def call(timer, env=None):
    player = agent("return 1", more="def pid(self): return os.getpid()")
    with scratch() as folder:
        plugin = hosted(CALLS, 1, before=timer)
        file = hosted_league(folder, plugin, {"a.py": player}, schedule="gauntlet", deals=1)
        return float(python("-c", SCORE, file, env=env).split()[-1])


def searches():
    with on_one_core():
        ratio = median(hosted_match() / direct_match() for _ in range(REPEATS))
    show(f"{MOVES} moves of 20 ms, over the engine's direct calls", f"{ratio:.2f}", 1.3)


def calls():
    with on_one_core(), scratch() as folder:
        old = Release(BEFORE, folder)
        for name, (given, count, target) in GIVEN.items():
            timer = TIMER.format(given=given, calls=count)
            runs = [
                (float(python("-c", timer + RELAY)), call(timer), call(timer, old.env))
                for _ in range(REPEATS)
            ]
            floor, now, before = map(min, zip(*runs, strict=True))
            show(f"A call with {name}", f"{now * 1e6:.0f} µs; at {BEFORE}, {before * 1e6:.0f} µs")
            show("  over a bare relay of pickles", f"{now / floor:.1f} ({floor * 1e6:.0f} µs)")
            show(f"  how many times as fast as at {BEFORE}", f"{before / now:.2f}", target)


if __name__ == "__main__":
    main({"searches": searches, "calls": calls})
