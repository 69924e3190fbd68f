"""The report of a class of 150, beside the run that played its matches."""

from common import cutcard, league_file, main, scratch, seconds, show, student
from cutcard.programs.snapshots import read_tree

STUDENTS = 150
LEAGUE = {"schedule": "balanced", "tables_each": 4, "rounds": 100, "scoring": "luck_adjusted"}


def report():
    with scratch() as folder:
        files = {f"all/s{n}.py": student(n) for n in range(STUDENTS)}
        file = league_file(folder, files, submissions="all", **LEAGUE)
        playing = seconds(cutcard, "run", file, timeout=None)
        first = seconds(cutcard, "report", file, timeout=None)
        site = read_tree(folder / "results/league/report")
        again = seconds(cutcard, "report", file, timeout=None)
        assert read_tree(folder / "results/league/report") == site

    replays = sum(name.startswith("replays/") for name in site)
    show(
        f"`report`, {STUDENTS} players and {replays} replays, over `run`",
        f"{first / playing:.2f} ({first:.1f} s and {playing:.1f} s)",
        "below 1",
    )
    show(
        "Again when nothing has changed, over the first time",
        f"{again / first:.2f} ({again:.1f} s)",
        "at most 0.33",
    )
    show("Its first page", f"{len(site['index.html']) / 1024:.0f} KB", "under 400")


if __name__ == "__main__":
    main({"report": report})
