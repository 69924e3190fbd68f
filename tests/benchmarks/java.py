"""What hosting costs a Java engine, beside calling its agents in its own JVM."""

import os
import secrets
import subprocess
from functools import partial
from statistics import median

from common import cutcard, main, on_one_core, scratch, seconds, show
from engines import hosted
from helpers import league_file

REPEATS, MOVES, MATCHES = 3, 40, 6
AGENT = "public interface Agent { int move(int[][] board); }"
ENGINE = f"""
public class Engine {{
    public static void main(String[] names) throws Exception {{
        Agent[] agents = new Agent[2];
        for (int n = 0; n < 2; n++)
            agents[n] = (Agent) Class.forName(names[n]).getConstructor().newInstance();
        int[][] board = new int[8][8];
        for (int move = 0; move < {MOVES}; move++)
            board[move % 8][move / 8] = agents[move % 2].move(board);
    }}
}}
"""
# It goes by CPU time, so that it thinks as much on a busy machine as on an idle one.
SEARCHER = """
public class Searcher implements Agent {
    public int move(int[][] board) {
        java.lang.management.ThreadMXBean clock = java.lang.management.ManagementFactory.getThreadMXBean();
        for (long end = clock.getCurrentThreadCpuTime() + 20_000_000; clock.getCurrentThreadCpuTime() < end; ) {}
        return 1;
    }
}
"""
RUN = """
table.run(["java", "-cp", "classes", "Engine", *(seat.java_class("Agent") for seat in seats)])
return [1, -1]
"""
PLUGIN = hosted(RUN, more="build = 'javac -d classes *.java'", entry="'Searcher.java'")
FILES = {"own.py": PLUGIN, "handout/Agent.java": AGENT, "handout/Engine.java": ENGINE}
FILES |= {"handout/Searcher.java": "class Searcher {}"}
FILES |= {f"in/{name}/Searcher.java": f"{SEARCHER}// {name}" for name in "ab"}


def processor_seconds(action, *arguments, **options):
    """Of this process and all that it starts, which a busy machine hardly changes."""
    before = sum(os.times()[:4])
    action(*arguments, **options)
    return sum(os.times()[:4]) - before


def ratio(folder, timed):
    """A league of two matches is taken from a longer one, which leaves every start in a match."""
    settings = {"game": "own", "plugins": ["own.py"], "rounds": None, "submissions": "in"}

    def league(deals):
        file = league_file(folder, FILES, deals=deals, seed=secrets.token_hex(), **settings)
        return timed(cutcard, "run", file, "--jobs", 1, fresh=True)

    if not (folder / "direct").exists():
        league(1)  # which compiles
        sources = ["handout/Agent.java", "handout/Engine.java", "in/a/Searcher.java"]
        subprocess.run(["javac", "-d", "direct", *sources], cwd=folder, check=True)
    command = ["java", "-cp", "direct", "Engine", "Searcher", "Searcher"]
    direct = sum(timed(subprocess.run, command, cwd=folder, check=True) for _ in range(MATCHES))
    return (league(1 + MATCHES // 2) - league(1)) / direct


def measure(timed, what):
    with scratch() as folder, on_one_core():
        found = median(ratio(folder, timed) for _ in range(REPEATS))
    show(f"{MOVES} moves of 20 ms, over the engine's direct calls, in {what}", f"{found:.2f}", 1.3)


if __name__ == "__main__":
    wall = partial(measure, seconds, "wall time")
    main({"wall": wall, "processor": partial(measure, processor_seconds, "processor time")})
