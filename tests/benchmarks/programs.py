"""What hosting costs an engine that starts its players or listens for them, beside running alone."""

import os
import socket
import subprocess
import sys
import time
from statistics import median

from common import main, on_one_core, scratch, seconds, show
from cutcard import load_league, run_league
from engines import hosted_league
from helpers import write
from relayed import SHAPES, bot, handout, plugin

REPEATS, MATCHES, MOVES = 3, 4, 40
BOT = bot("think(0.02)")
# Alone, an engine that listens is given its players as a script would start them.
STARTS_THEM = (
    "bots = [subprocess.Popen([*shlex.split(x), str(n)]) for x, n in zip(commands, PORTS)]\n"
)


def hosted_match(shape, matches=MATCHES):
    """The seconds for one, from the first stored match to the last. That includes every start."""
    stamps = {}

    def progress(doing, done, _):
        if doing == "matches" and done:
            stamps[done] = time.perf_counter()

    with scratch() as folder:
        work = {"a/bot.py": BOT, "b/bot.py": BOT + "\n"}
        given = handout(f"TURNS = {MOVES // 2}")
        file = hosted_league(folder, plugin(shape), work, given, deals=matches // 2)
        standings = run_league(load_league(file), jobs=1, progress=progress).standings
    assert not any(row.expelled for row in standings)
    return (stamps[max(stamps)] - stamps[min(stamps)]) / (max(stamps) - min(stamps))


def match_alone(shape):
    with (
        socket.create_server(("127.0.0.1", 0)) as one,
        socket.create_server(("127.0.0.1", 0)) as other,
    ):
        ports = (one.getsockname()[1], other.getsockname()[1])
    engine = handout(f"TURNS, PORTS = {MOVES // 2}, {ports}")["engine.py"]
    engine += "import os; os.wait(); os.wait()"  # or their processor time would not be counted
    if shape == "listens":
        engine = engine.replace("seats, scores =", STARTS_THEM + "seats, scores =")
    with scratch() as folder:
        write(folder, {"engine.py": engine, "bot.py": BOT})
        command = [sys.executable, "-S", "engine.py", shape, *[f"{sys.executable} -S bot.py"] * 2]
        return seconds(subprocess.check_output, command, cwd=folder)


def searches():
    for shape in SHAPES:
        with on_one_core():
            ratio = median(hosted_match(shape) / match_alone(shape) for _ in range(REPEATS))
        show(f"{MOVES} moves of 20 ms, over the engine alone: {shape}", f"{ratio:.2f}", 1.3)


def processor_time(action, *arguments):
    before = sum(os.times()[:4])
    action(*arguments)
    return sum(os.times()[:4]) - before


def work():
    """The same in processor time, which a busy machine does not change."""
    for shape in SHAPES:
        with on_one_core():
            few, many = (processor_time(hosted_match, shape, n) for n in (2, 8))
            alone = median(processor_time(match_alone, shape) for _ in range(REPEATS))
        show(f"  in processor time: {shape}", f"{(many - few) / 6 / alone:.2f}", 1.3)


if __name__ == "__main__":
    main({"searches": searches, "work": work})
