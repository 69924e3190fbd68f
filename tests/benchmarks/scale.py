"""Class-sized work: large leagues."""

import json
import subprocess
import sys

from common import league_file, main, player, scratch, seconds, show
from cutcard import load_league
from cutcard.league.plan import Plan

MEASURED_RUN = """
import json, resource, sys, time, cutcard
began = time.perf_counter()
standings = cutcard.run_league(cutcard.load_league(sys.argv[1]))
json.dumps(standings.to_json())
peaks = [resource.getrusage(who).ru_maxrss / 1024 for who in (0, -1)]
print(json.dumps([(time.perf_counter() - began) / standings.matches, standings.matches, *peaks]))
"""


def leagues():
    each = {}
    for players in (150, 1500):
        with scratch() as folder:
            files = {
                f"all/s{n}.py": player(f"name = 'S{n}'", game="highlow") for n in range(players)
            }
            settings = {"submissions": "all", "schedule": "balanced"}
            file = league_file(folder, files, **settings)
            planning = seconds(Plan, load_league(file), "seed", {})
            show(f"Scheduling {players:,} players, 20 six-seat tables each", f"{planning:.1f} s")
            league_file(folder, game="highlow", rounds=10, tables_each=4, **settings)
            done = subprocess.run(
                [sys.executable, "-c", MEASURED_RUN, file], capture_output=True, check=True
            )
            each[players], matches, runner, worker = json.loads(done.stdout)
            show(
                f"{players:,} players, {matches:,} HighLow matches: time for each",
                f"{each[players] * 1e3:.1f} ms",
            )
            show(
                "    peak memory of the runner, and of its largest child",
                f"{runner:.0f} MB, {worker:.0f} MB",
            )
    show("Time for a match with 1,500 players, over 150", f"{each[1500] / each[150]:.2f}")


if __name__ == "__main__":
    main({"leagues": leagues})
