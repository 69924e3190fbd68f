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
    on_one_core,
    scratch,
    seconds,
    show,
    wait_until,
)
from cutcard import load_league, run_league
from engines import hosted, hosted_league
from match.test_own_clock import CROWD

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


# Each counts the nodes that it visits in 0.3 s by the wall clock, and then visits as many again
# in the same way. The CPU time that this takes, over 0.3 s, is the share of its work that it did.
SEARCHES = {
    "Python": """
import time
def node(): sum(range(300))
class Agent:
    def move(self):
        nodes, end = 0, time.time() + 0.3
        while time.time() < end:
            node(); nodes += 1
        began = time.process_time()
        while time.time() and nodes:
            node(); nodes -= 1
        return (time.process_time() - began) / 0.3
""",
    "Java": """
public class Bot {
    static long state = 1;
    static void node() { for (int i = 0; i < 1000; i++) state = state * 6364136223846793005L + (state >>> 7); }
    public static void main(String[] given) {
        java.lang.management.ThreadMXBean cpu = java.lang.management.ManagementFactory.getThreadMXBean();
        for (int i = 0; i < 30000; i++) node();
        long nodes = 0;
        for (long end = System.currentTimeMillis() + 300; System.currentTimeMillis() < end; nodes++) node();
        long began = cpu.getCurrentThreadCpuTime();
        while (System.currentTimeMillis() > 0 && nodes-- > 0) node();
        System.out.println((cpu.getCurrentThreadCpuTime() - began) / 0.3e9);
    }
}
""",
    "C++": """
#include <chrono>
#include <cstdio>
#include <ctime>
using namespace std::chrono;
static volatile unsigned long kept = 1;
static void node() { auto x = kept; for (int i = 0; i < 1000; i++) x = x * 6364136223846793005 + (x >> 7); kept = x; }
int main() {
    long nodes = 0;
    for (auto end = steady_clock::now() + 300ms; steady_clock::now() < end; nodes++) node();
    auto began = clock();
    while (steady_clock::now().time_since_epoch().count() && nodes--) node();
    printf("%f", (clock() - began) / 0.3e6);
}
""",
}
PROGRAMS = {
    "Java": (
        "Bot.java",
        "java -Xmx32m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 Bot",
        "javac Bot.java",
    ),
    "C++": ("bot.cpp", "./bot", "g++ -O2 -o bot bot.cpp"),
}


def search():
    """The share of its work that a search does, if it reads the wall clock at every node."""
    for language, source in SEARCHES.items():
        file, entry, ask = "agent.py", "'agent.py'", "call('agent:Agent').move()"
        if language in PROGRAMS:
            file, command, build = PROGRAMS[language]
            entry, ask = f"[Program({file!r}, {command!r}, build={build!r})]", "run()"
        run = f"with crowd(6): return [float(seats[0].{ask})]"
        plugin = hosted(run, 1, "worst, best = 0, 9", CROWD, entry)
        with scratch() as folder, on_one_core():
            students = {f"one/{file}": source}
            league = hosted_league(folder, plugin, students, deals=3, limits={"move": 3})
            [row] = run_league(load_league(league), jobs=1).standings
        what = f"Work by the wall clock in {language}, with six busy processes on its core"
        show(what, f"{row.score:.2f}, {row.expelled} expelled", 0.9)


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
