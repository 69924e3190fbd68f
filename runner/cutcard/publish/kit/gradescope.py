"""A Gradescope autograder: building its zip, and what the zip runs."""

from __future__ import annotations

import contextlib
import json
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from cutcard import __version__
from cutcard.core.context import Context
from cutcard.core.errors import ConfigError, CutcardError
from cutcard.core.text import listing
from cutcard.grading.assignment import Assignment
from cutcard.grading.fitness import check_fit_for_marks
from cutcard.grading.rubric.requires import standing_alone
from cutcard.league.scoring.standings import read_standings
from cutcard.load import load_league
from cutcard.programs.game_files import is_ours
from cutcard.programs.intake.archives import zip_of
from cutcard.programs.local_plugins import plugin_file
from cutcard.publish.marks import outputs
from cutcard.publish.marks.grade import grade_league

from . import wheel
from .game_files import game_for_staff
from .packing import Packer, as_yaml, left_out, problems_of, terms_of

_SCRIPTS = Path(__file__).with_name("autograder")
_STUDENT = "submission"
_LEFT_OUT = "left_out.txt"  # the criteria that the autograder cannot mark


def autograder_zip(league: Assignment) -> bytes:
    """It holds the opponents and the rubric, but no seed: each submission draws its own."""
    rubric, game = check_fit_for_marks(league), league.game
    if not is_ours(type(game)) and not plugin_file(type(game)):
        raise ConfigError(f"the zip cannot carry {game.name}; list its file under `plugins`")
    packer = Packer(league, "players")
    automatic = standing_alone([each for each in rubric.criteria if each.test.automatic])
    criteria = [packer.criterion(each) for each in automatic]
    if not criteria:
        raise ConfigError(f"{league.file}: grading.criteria: none can be marked automatically")
    settings = terms_of(league) | {
        "rules": league.terms.setup.rules,
        "plugins": [f"plugins/{each.name}.py" for each in league.terms.plugins],
        "deals": league.deals,
        "sandbox": "best_effort",
        "zip_password": league.zip_password,
        "opponents": [packer.player(each) for each in league.others if game.max_seats > 1],
        "contestants": [{"id": _STUDENT, "path": "../submission"}],
        "grading": {"coaching": rubric.coaching, "criteria": criteria},
    }
    files = packer.files | {"league.yaml": as_yaml(settings)}
    files |= {f"plugins/{name}": data for name, data in game_for_staff(league).items()}
    there = {f"source/{name}": data for name, data in files.items()} | {"submission/empty": b""}
    if problems := problems_of(there, "source/league.yaml"):
        raise ConfigError(
            f"{league.file}: an autograder marks each student alone, as a gauntlet against "
            f"`opponents`, and this league cannot be played in that way:\n{problems}"
        )
    files[_LEFT_OUT] = "\n".join(left_out(rubric.criteria, automatic)).encode()
    files[wheel.NAME] = wheel.wheel()
    files["requirements.txt"] = f"./{wheel.requirement(game)}\n".encode()
    scripts = {name: (_SCRIPTS / name).read_bytes() for name in ("setup.sh", "run_autograder")}
    return zip_of(scripts | files, programs=scripts)


def results(base: Path) -> dict[str, Any]:
    league = load_league(base / "source" / "league.yaml")
    student, *references = league.contestants
    student = replace(student, other_ids=_sids(base))
    with tempfile.TemporaryDirectory() as out:
        sheet = grade_league(
            replace(league, contestants=(student, *references)), Context(), Path(out)
        )
        text = Path(out, outputs.FEEDBACK, f"{_STUDENT}.txt").read_text(encoding="utf-8")
        standings = read_standings(out)
    [grade], [row] = sheet.grades, standings.standings
    others = (base / "source" / _LEFT_OUT).read_text(encoding="utf-8").splitlines()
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
