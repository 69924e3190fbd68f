"""What a Gradescope autograder runs, to mark one submission."""

import contextlib
import json
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from cutcard import __version__
from cutcard.core.context import Context
from cutcard.core.errors import CutcardError
from cutcard.core.text import listing
from cutcard.league.scoring.standings import read_standings
from cutcard.load import load_league
from cutcard.marking import grade_league
from cutcard.publish.kit.gradescope import LEFT_OUT, STUDENT
from cutcard.publish.marks import outputs


def results(base: Path) -> dict[str, Any]:
    league = load_league(base / "source" / "league.yaml")
    student, *references = league.contestants
    student = replace(student, other_ids=_sids(base))
    with tempfile.TemporaryDirectory() as out:
        sheet = grade_league(
            replace(league, contestants=(student, *references)), Context(), Path(out)
        )
        text = Path(out, outputs.FEEDBACK, f"{STUDENT}.txt").read_text(encoding="utf-8")
        standings = read_standings(out)
    [grade], [row] = sheet.grades, standings.standings
    others = (base / "source" / LEFT_OUT).read_text(encoding="utf-8").splitlines()
    notes = [f"this is only part of your mark, which also counts {listing(others)}"] * bool(others)
    return {
        "score": grade.points or 0,
        "output": "\n".join([text, *(f"Note: {note}" for note in (*notes, *sheet.warnings))]),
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
        "leaderboard": [
            {
                "name": standings.unit.capitalize(),
                "value": round(row.score, standings.scored_by.digits),
            }
        ],
        "extra_data": {"guards": standings.guards, "cutcard": __version__},
    }


def _sids(base: Path) -> tuple[str, ...]:
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        users = json.loads((base / "submission_metadata.json").read_bytes())["users"]
        return tuple(str(user["sid"]) for user in users if user["sid"])
    return ()


def main(base: Path) -> None:
    try:
        outcome = results(base)
    except CutcardError as error:
        sys.exit(f"cutcard: {error}")  # for the teacher; the script has told the student
    draft = base / "results" / "draft.json"
    draft.write_text(json.dumps(outcome, indent=1))
    draft.replace(base / "results" / "results.json")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
