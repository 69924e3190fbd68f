"""`grade`, as a student runs it in the kit."""

from __future__ import annotations

from pathlib import Path

from cutcard.core.context import Context
from cutcard.core.errors import ConfigError
from cutcard.grading.assignment import Assignment
from cutcard.publish.marks import outputs
from cutcard.publish.marks.grade import grade_league
from cutcard.store.folder import file_stems


def practise(league: Assignment, out: Path, context: Context) -> str:
    """The feedback that the student would get, and nothing that is meant for a teacher."""
    assert league.practice
    if league.rubric is None:
        raise ConfigError("none of the criteria can be tried at home; use `cutcard run` instead")
    sheet = grade_league(league, context, out, new_deals=True)
    stems = file_stems([grade.id for grade in sheet.everyone]).values()
    lines = [(out / outputs.FEEDBACK / f"{stem}.txt").read_text(encoding="utf-8") for stem in stems]
    if any(grade.status == "unreadable" for grade in sheet.everyone):
        lines.append("Keep one player in this folder, and any older versions outside it.")
    return "\n".join([*lines, "The deals are fresh each time, so these points may vary a little."])
