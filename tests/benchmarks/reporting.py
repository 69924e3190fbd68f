"""The report of a class of 150, beside that of the release before, on results that it stored."""

import compileall
import resource
import shutil
import time

from common import ROOT, cutcard, league_file, main, scratch, show, student
from cutcard.programs.snapshots import read_tree
from releases import Release

RELEASE = "9a19f69"
STUDENTS = 150
LEAGUE = {"schedule": "balanced", "tables_each": 4, "rounds": 100, "scoring": "luck_adjusted"}


def timed(results, env=None):
    """Seconds of waiting for a report, and seconds of CPU time in all its processes."""

    def clocks():
        return time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = clocks()
    cutcard("report", results, env=env, timeout=None)
    return [end - start for start, end in zip(before, clocks(), strict=True)]


def compare(what, old, new, target):
    show(what, f"{old[0] / new[0]:.1f} times as fast ({new[0]:.1f} s, from {old[0]:.1f})", target)
    show("    in CPU time", f"{old[1] / new[1]:.1f} ({new[1]:.1f} s, from {old[1]:.1f})")


def report():
    with scratch() as folder, scratch() as source:
        release = Release(RELEASE, source).env
        for root in (ROOT, source):
            compileall.compile_dir(root / "runner", quiet=2)
        files = {f"all/s{n}.py": student(n) for n in range(STUDENTS)}
        file = league_file(folder, files, submissions="all", **LEAGUE)
        theirs = folder / "theirs"
        cutcard("run", file, "--out", theirs, env=release, timeout=None)
        ours = shutil.copytree(theirs, folder / "ours")

        old = timed(theirs, release)  # it keeps nothing, so a second time would be the same
        first = timed(ours)
        site = read_tree(ours / "report")
        again = timed(ours)
        assert read_tree(ours / "report") == site

    replays = sum(name.startswith("replays/") for name in site)
    compare(f"`report`, {STUDENTS} players and {replays} replays", old, first, 3)
    compare("The same, when nothing has changed", old, again, 10)
    show("Its first page", f"{len(site['index.html']) / 1024:.0f} KB", "under 400")


if __name__ == "__main__":
    main({"report": report})
