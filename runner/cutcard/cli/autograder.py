"""What a Gradescope autograder runs, to mark one submission.

Students see the results, and only instructors see what is printed. Results have no score unless
there is a mark, since a 0 would pass for one.
"""

import contextlib
import json
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from cutcard import __version__
from cutcard.core.seeds import derive
from cutcard.core.text import Context, CutcardError, Notes, RunnerError, listing, worded
from cutcard.files import write_whole
from cutcard.grading.rubric.rubric import Assignment
from cutcard.league.runner import open_runner
from cutcard.league.scoring.standings import rank
from cutcard.league.scoring.summary import summarise
from cutcard.load import load_league
from cutcard.marking import grade_league
from cutcard.publish.kit.gradescope import LEFT_OUT, SECRET, STUDENT
from cutcard.publish.marks.writing import feedback
from cutcard.store.store import Store

_SECONDS_FOR_DEALS = 300  # of the 540 after which run_autograder gives up. Tests are sat later


def results(base: Path) -> dict[str, Any]:
    source, context = base / "source", Context(notes=Notes(print))
    until = time.monotonic() + _SECONDS_FOR_DEALS
    league = load_league(source / "league.yaml")
    student, *references = league.contestants
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        users = json.loads((base / "submission_metadata.json").read_bytes())["users"]
        student = replace(student, other_ids=tuple(str(x["sid"]) for x in users if x["sid"]))
    league = replace(league, contestants=(student, *references))
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder)
        league = replace(league, seed=_seed(league, source, out))
        sheet = grade_league(league, context, out, until=until)
        [grade] = sheet.grades
        with Store(out) as store:
            summary = summarise(store)
            text = feedback(store, summary, grade, sheet.out_of)
    print(*grade.flags, sep="\n")
    if grade.points is None:
        return {"output": f"This is not a mark.\n\n{text}", "output_format": "text"}
    if others := (source / LEFT_OUT).read_text(encoding="utf-8").splitlines():
        text += f"\nNote: this is only part of your mark, which also counts {listing(others)}"
    standings = rank(summary)
    [row] = standings.standings
    score = round(row.score, standings.scored_by.digits)
    return {
        "score": grade.points,
        "output": text,
        "output_format": "text",
        "tests": [
            {
                "name": mark.name,
                "score": mark.points,
                "max_score": mark.max,
                "status": "passed" if mark.points == mark.max else "failed",
                "output": mark.reason,
            }
            for mark in grade.criteria
        ],
        "leaderboard": [{"name": standings.unit.capitalize(), "value": score}],
        "extra_data": {"guards": standings.guards, "cutcard": __version__},
    }


def _seed(league: Assignment, source: Path, out: Path) -> str:
    """The same files get the same deals. Files that have been told of those get others."""
    source.chmod(0o700)  # without Landlock, that stops a player who has its own user id
    with open_runner(league, Context(), out) as runner:
        if {"read", "rivals"}.isdisjoint(runner.sandbox.guards):
            raise RunnerError(worded("deals_readable"))
        work = runner.prepare(league.contestants[:1])[STUDENT]
    return derive((source / SECRET).read_text(encoding="utf-8"), work.source or "")


def main(base: Path) -> None:
    try:
        outcome = results(base)
    except CutcardError as error:
        print(f"cutcard: {error}")
        outcome = {"output": worded("autograder_failed")}
    write_whole(base / "results" / "results.json", json.dumps(outcome, indent=1).encode())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
