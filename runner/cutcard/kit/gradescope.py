"""A Gradescope autograder: building its zip, and what the zip runs."""

from __future__ import annotations

import contextlib
import json
import re
import sys
import tempfile
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any

import cutcard
from cutcard.core.errors import ConfigError, CutcardError
from cutcard.grading import outputs
from cutcard.grading.fitness import check_fit_for_marks
from cutcard.grading.grade import grade_league
from cutcard.intake.archives import zip_of
from cutcard.intake.entry import Entry
from cutcard.intake.files import Files, Submission, Unreadable, litter_in
from cutcard.intake.unpack import unpack
from cutcard.league.config import load_league
from cutcard.league.entries import BUILTIN
from cutcard.league.league import League
from cutcard.league.samples import write_new
from cutcard.runtimes.snapshots import read_tree
from cutcard.runtimes.starters import samples_folder
from cutcard.scoring.standings import read_standings

from .student import as_yaml, game_plugin, terms_of

_SCRIPTS = Path(__file__).with_name("autograder")
_STUDENT = "submission"


def autograder_zip(league: League) -> bytes:
    """It holds the opponents and the rubric, but no seed: each submission draws its own."""
    rubric = check_fit_for_marks(league)
    if not type(league.game).__module__.startswith("cutcard.") and not game_plugin(league):
        raise ConfigError(f"the zip cannot carry {league.game.name}; list its file under `plugins`")
    files: Files = {
        f"plugins/{each.name}.py": each.source.encode() for each in league.terms.plugins
    }
    plugins = list(files)

    def listed(value: Any) -> Any:
        return _carry(value, league, files) if isinstance(value, Entry) else value

    criteria = [
        {key: listed(value) for key, value in each.written.items()}
        for each in rubric.criteria
        if each.test.automatic
    ]
    if not criteria:
        raise ConfigError(f"{league.file}: grading.criteria: none can be marked automatically")
    settings = terms_of(league) | {
        "rules": league.terms.setup.rules,
        "plugins": plugins,
        "deals": league.deals,
        "sandbox": "best_effort",
        "zip_password": league.zip_password,
        "opponents": [listed(each) for each in league.others][: league.terms.setup.seats - 1],
        "contestants": [{"id": _STUDENT, "path": "../submission"}],
        "grading": {"coaching": rubric.coaching, "criteria": criteria},
    }
    files["league.yaml"] = as_yaml(settings)
    _check_loads(files, league)
    needs = [each for each in metadata.requires("cutcard") or [] if "extra ==" not in each]
    files["requirements.txt"] = "\n".join([*needs, ""]).encode()
    for name, data in read_tree(Path(cutcard.__file__).parent).items():
        if not litter_in(name, {"_samples"}):
            files[f"cutcard/{name}"] = data
    for name, data in read_tree(samples_folder() / "contestants" / "other").items():
        files[f"cutcard/_samples/contestants/other/{name}"] = data
    scripts = {name: (_SCRIPTS / name).read_bytes() for name in ("setup.sh", "run_autograder")}
    return zip_of(scripts | files, programs=scripts)


def _check_loads(files: Files, league: League) -> None:
    """As the autograder will load it. Otherwise the first to find out would be a student."""
    with tempfile.TemporaryDirectory() as base:
        write_new(Path(base, "source"), files)
        Path(base, _STUDENT).mkdir()
        packed = Path(base, "source", "league.yaml")
        try:
            check_fit_for_marks(load_league(packed))
        except ConfigError as error:
            problems = re.sub(rf"{re.escape(str(packed))}(:\d+)?: ", "", str(error))
            raise ConfigError(
                f"{league.file}: an autograder marks each student alone, as a gauntlet against "
                f"`opponents`, and this league cannot be played in that way:\n{problems}"
            ) from None


def _carry(entry: Entry, league: League, files: Files) -> Any:
    """Add a teacher's own player to `files`, and give its entry for the zip's league file."""
    if entry.builtin:
        return f"{BUILTIN}{entry.builtin}"
    own = Submission()
    try:
        unpack(entry.items(), own, league.zip_password, holds_player=lambda _: True)
    except Unreadable as error:
        raise ConfigError(f"cannot read {entry.path}: {error}") from None
    folder = f"players/{outputs.file_stems([entry.id])[entry.id]}"
    files |= {f"{folder}/{name}": data for name, data in own.files.items()}
    listed = {"id": entry.id.rpartition(":")[2], "path": folder, "player": entry.player}
    more = {"command": list(entry.command), "build": list(entry.build)}
    return {key: value for key, value in (listed | more).items() if value}


def results(base: Path) -> dict[str, Any]:
    league = load_league(base / "source" / "league.yaml")
    student, *references = league.contestants
    student = replace(student, other_ids=_sids(base))
    with tempfile.TemporaryDirectory() as out:
        sheet = grade_league(replace(league, contestants=(student, *references)), Path(out), jobs=1)
        text = Path(out, outputs.FEEDBACK, f"{_STUDENT}.txt").read_text(encoding="utf-8")
        standings = read_standings(out)
    [grade], [row] = sheet.grades, standings.standings
    return {
        "score": grade.points or 0,
        "output": "\n".join([text, *(f"Note: {warning}" for warning in sheet.warnings)]),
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
        "extra_data": {"guards": standings.guards, "cutcard": cutcard.__version__},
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
