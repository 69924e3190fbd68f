"""Time limits on an overloaded machine, and how promptly a run stops."""

import contextlib
import os
import signal
import subprocess
import sys
import time

import psutil

from common import (
    BURN,
    CUTCARD,
    alive,
    betting,
    league_file,
    main,
    scratch,
    seconds,
    show,
    wait_until,
)
from cutcard import load_league, run_league
from helpers import by_id, picker, tiny_game, tiny_league

LIMIT = 0.025


@contextlib.contextmanager
def overloaded():
    """Six times the load: five busy processes beside each of ours."""
    spin = [sys.executable, "-c", f"import time{BURN}burn(300)"]
    busy = [subprocess.Popen(spin) for _ in range(5 * len(os.sched_getaffinity(0)))]
    try:
        yield busy
    finally:
        for process in busy:
            process.kill()
            process.wait()


def load():
    with overloaded() as busy:
        for share, deals, rounds in [(0.6, 20, 100), (1.5, 50, 1)]:
            with scratch() as folder:
                files = {"p.py": betting(f"burn({share * LIMIT})", before=BURN)}
                file = league_file(
                    folder,
                    files,
                    contestants=["p.py"],
                    deals=deals,
                    rounds=rounds,
                    limits={"move": LIMIT},
                )
                [row] = run_league(load_league(file)).standings
            show(
                f"Timeouts in {deals * rounds:,} moves at {share:.0%} of the limit, {len(busy)} busy processes",
                row.expelled,
            )


def search():
    """A search that goes on until a clock runs out. Its score is the nodes that it visits."""
    game = tiny_game(
        "for _ in range(table.rounds):\n    table.begin_round()\n"
        "    table.pay(1, (yield Ask(1, 'pick', {}, WholeNumber(0, 10**9), 0)))"
    )
    body = "nodes, end = 0, time.monotonic() + 0.09\nwhile {}:\n    nodes += 1\n    sum(range(2000))\nreturn nodes"
    clocks = {"time_left": "self.time_left() > 0.002", "wall_clock": "time.monotonic() < end"}
    players = {f"{name}.py": picker(body.format(x), "import time") for name, x in clocks.items()}

    def rows():
        with scratch() as folder:
            file = tiny_league(folder, game, players, deals=4, rounds=25, limits={"move": 0.1})
            return by_id(run_league(load_league(file)))

    quiet = rows()
    with overloaded():
        busy = rows()
    for name in clocks:
        ratio, expelled = (
            busy[name].score / quiet[name].score,
            busy[name].expelled + quiet[name].expelled,
        )
        show(
            f"Nodes by {name} at six times the load, over those at rest",
            f"{ratio:.2f}, {expelled} expelled",
        )


def stopping():
    for how in (signal.SIGINT, signal.SIGKILL):
        slowest = 0
        for _ in range(3):
            with scratch() as folder:
                files = {"p.py": betting("burn(30)", before=BURN)}
                file = league_file(
                    folder, files, contestants=["p.py"], deals=4, limits={"move": 60}
                )
                runner = subprocess.Popen(
                    [*CUTCARD, "run", file],
                    stderr=subprocess.DEVNULL,
                    preexec_fn=lambda: signal.signal(2, signal.SIG_DFL),
                )
                time.sleep(2.5)
                family = psutil.Process(runner.pid).children(recursive=True)
                assert len(family) >= 3
                runner.send_signal(how)
                slowest = max(slowest, seconds(wait_for, runner, family))
        show(
            f"From {how.name} in a long move until no process is left, at worst", f"{slowest:.2f} s"
        )


def wait_for(runner, family):
    runner.wait()
    wait_until(lambda: not alive(family))


if __name__ == "__main__":
    main({"load": load, "search": search, "stopping": stopping})
