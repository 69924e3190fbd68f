"""Time limits on an overloaded machine, and how promptly a run stops."""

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

LIMIT = 0.025


def load():
    cores = len(os.sched_getaffinity(0))
    spin = [sys.executable, "-c", f"import time{BURN}burn(300)"]
    busy = [subprocess.Popen(spin) for _ in range(5 * cores)]
    try:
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
    finally:
        for process in busy:
            process.kill()
            process.wait()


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
    main({"load": load, "stopping": stopping})
