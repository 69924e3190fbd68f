"""Write a league out again, for another machine."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from cutcard.core.context import Context
from cutcard.core.errors import ConfigError
from cutcard.core.game import public_rules
from cutcard.grading.assignment import Assignment
from cutcard.grading.fitness import check_fit_for_marks
from cutcard.grading.rubric.criterion import Criterion
from cutcard.grading.rubric.rubric import pytest_files
from cutcard.grading.rubric.tests import PytestFile
from cutcard.grading.teachers_tests import TeachersTests, files_of
from cutcard.league.runner import open_runner
from cutcard.league.settings.entries import BUILTIN
from cutcard.load import load_league
from cutcard.programs.entry import Entry
from cutcard.programs.intake.files import Files, Submission, Unreadable
from cutcard.programs.intake.unpack import unpack
from cutcard.publish.samples import write_new
from cutcard.store.folder import file_stems


def terms_of(league: Assignment) -> dict[str, Any]:
    """The league file's public keys, with the values that were filled in when it was read."""
    return league.keys.for_students() | {
        "name": league.name,
        "seats": league.terms.setup.seats,
        "rules": public_rules(league.game, league.terms.setup),
        "scoring": league.scoring.name,
        **league.scoring.written_keys,
        "schedule": "gauntlet",
    }


def left_out(criteria: Sequence[Criterion], kept: Sequence[Criterion]) -> list[str]:
    """For a student, who must not take a part of the mark for the whole."""
    return [f"{each.name} ({each.points:g} points)" for each in criteria if each not in kept]


def as_yaml(settings: dict[str, Any]) -> bytes:
    kept = {key: value for key, value in settings.items() if value not in (None, [], {})}
    return yaml.safe_dump(kept, sort_keys=False, allow_unicode=True).encode()


class Packer:
    """Gathers the files of the teacher's own players, as the league that lists them is written."""

    def __init__(self, league: Assignment, folder: str) -> None:
        self.files: Files = {}
        self._league = league
        self._folder = folder

    def criterion(self, criterion: Criterion, for_students: bool = False) -> dict[str, Any]:
        keys = {
            k: self.player(v) if isinstance(v, Entry) else v for k, v in criterion.written.items()
        }
        if isinstance(paper := criterion.settings, PytestFile):
            folder = f"tests/{file_stems([criterion.name])[criterion.name]}"
            name, files = paper.path.name, files_of(paper, self._league)
            # What lies beside a public file may be hidden.
            self.files |= {f"{folder}/{x}": files[x] for x in ([name] if for_students else files)}
            keys["from"] = f"{folder}/{name}"
        return keys

    def player(self, entry: Entry) -> Any:
        if entry.builtin:
            return f"{BUILTIN}{entry.builtin}"
        own, id_ = Submission(), entry.id.rpartition(":")[2]
        try:
            unpack(entry.items(), own, self._league.zip_password, holds_player=lambda _: True)
        except Unreadable as error:
            raise ConfigError(f"cannot read {entry.path}: {error}") from None
        folder = f"{self._folder}/{file_stems([entry.id])[entry.id]}"
        self.files |= {f"{folder}/{name}": data for name, data in own.files.items()}
        listed = {"id": id_, "path": folder, "player": entry.player}
        more = {"command": list(entry.command), "build": list(entry.build)}
        return {key: value for key, value in (listed | more).items() if value}


def problems_of(files: Files, league_file: str) -> str | None:
    """Load the packed league as the other machine will, so that we find any problem first.

    That takes a fresh process, since an engine may not bear being imported twice.
    """
    with tempfile.TemporaryDirectory() as folder:
        write_new(Path(folder), files)
        packed = str(Path(folder, league_file))
        command = [sys.executable, "-P", "-X", "utf8", "-m", __name__, packed]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    problems = re.sub(rf"{re.escape(packed)}(:\d+)?: ", "", done.stderr.strip())
    return (problems or "loading it ended the process") if done.returncode else None


if __name__ == "__main__":
    try:
        league = load_league(Path(sys.argv[1]))
        if league.rubric:
            check_fit_for_marks(league)
        if league.rubric and pytest_files(league.rubric):
            with open_runner(league, Context()) as runner:
                TeachersTests(runner, league.rubric)
    except ConfigError as error:
        sys.exit(str(error))
