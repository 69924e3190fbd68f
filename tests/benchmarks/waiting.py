"""What teachers and students wait for, beside the release before. Both must give the same results."""

import compileall
import json
import resource
import shutil
import time
from pathlib import Path
from statistics import median

from common import ROOT, cutcard, league_file, main, scratch, show, student, zipped
from releases import Release

RELEASE = "9a19f69"
REPEATS = 3
STARTER = (ROOT / "contestants/other/java/BlackjackStarter.java").read_text()
HOMEWORK = {  # as in configs/grading.yaml, but with fewer deals
    "seats": 1,
    "rules": {"refill": True, "reshuffle_below": 52},
    "scoring": "per_bet",
    "schedule": "gauntlet",
    "rounds": 50,
    "chips": 10_000,
    "grading": {
        "coaching": True,
        "criteria": [
            {"points": 20, "test": "no_faults"},
            {"points": 40, "test": "score", "zero_at": "builtin:drone", "full_at": "builtin:basic"},
        ],
    },
}


def python_class(size):
    return {f"all/s{n}.py": student(n) for n in range(size)}


def java_class(size):
    sources = (f"// {n}\n" + STARTER.replace("< 12", f"< {12 + n % 7}") for n in range(size))
    return {f"all/s{n}.zip": zipped({"BlackjackStarter.java": x}) for n, x in enumerate(sources)}


def timed(folder, arguments, env, edited=True):
    """Seconds of waiting, seconds of CPU time in all its processes, and the command's result."""

    def clocks():
        return time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    shutil.rmtree(folder / "results", ignore_errors=True)
    if edited:  # an edit of every submission would cost them just this
        for note in Path(env.get("XDG_CACHE_HOME", folder)).glob("cutcard/*"):
            if note.read_bytes().startswith(b"["):
                note.unlink()
    before = clocks()
    done = cutcard(*arguments, "--format", "json", env=env, cwd=folder, timeout=None)
    wall, cpu = (end - start for start, end in zip(before, clocks(), strict=True))
    said = json.loads(done.stdout)
    if arguments[0] == "grade":
        return wall, cpu, [(each["id"], each["points"]) for each in said["grades"]]
    return wall, cpu, [(each["id"], each["ok"], each["mistakes"]) for each in said["players"]]


def compare(what, target, arguments, files, **settings):
    with scratch() as folder, scratch() as source, scratch() as cache:
        old, new = Release(RELEASE, source).env, {"XDG_CACHE_HOME": str(cache)}
        for root in (ROOT, source):
            compileall.compile_dir(root / "runner", quiet=2)
        league_file(folder, files, **{"submissions": "all", "rounds": 100} | settings)
        is_java = any(name.endswith(".zip") for name in files)
        first = timed(folder, arguments, new) if is_java else None  # which fills the cache
        runs = [[timed(folder, arguments, env) for env in (old, new)] for _ in range(REPEATS)]
        again = timed(folder, arguments, new, edited=False) if "check" in arguments else None
    assert all(before[2] == after[2] for before, after in runs)
    wall, cpu = (median(before[n] / after[n] for before, after in runs) for n in (0, 1))
    before, after = (median(run[n][0] for run in runs) for n in (0, 1))
    show(what, f"{wall:.2f} times as fast ({after:.1f} s, from {before:.1f})", target)
    show("    in CPU time", f"{cpu:.2f}")
    if again:
        assert again[2] == runs[0][0][2]
        show(
            "    again, with no file changed", f"{before / again[0]:.2f} ({again[0]:.1f} s)", target
        )
    if first:
        show("    the first time on a machine", f"{before / first[0]:.2f} ({first[0]:.1f} s)")


def grade_python():
    what, command = "`grade`, 12 Python students on 20 deals", ("grade", "league.yaml")
    compare(what, 2, command, python_class(12), deals=20, **HOMEWORK)


def grade_java():
    what, command = "`grade`, 6 Java students on 10 deals", ("grade", "league.yaml")
    compare(what, 1.7, command, java_class(6), deals=10, **HOMEWORK)


def check_python():
    files = python_class(8)
    compare("`check`, one Python player", 3, ("check", "league.yaml", "all/s0.py"), files)
    compare("`check`, 8 Python players", 3, ("check", "league.yaml"), files)


def check_java():
    files = java_class(6)
    compare("`check`, one Java player", 2, ("check", "league.yaml", "all/s0.zip"), files)
    compare("`check`, 6 Java players", 2, ("check", "league.yaml"), files)


if __name__ == "__main__":
    main({part.__name__: part for part in (grade_python, grade_java, check_python, check_java)})
