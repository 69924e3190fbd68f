"""Which notes hold a mark back, and the lines that settle each.

A hold is for real doubt about the number. A suspected copy needs attention, but holds nothing.
"""

import json
import shlex
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from cutcard.core.notes import Note

_AS_IT_STANDS = "grading:\n  reviewed:\n    - {student}"
_NO_DOUBT_OF_THE_NUMBER = ("copied", "not_on_roster")


@dataclass(frozen=True)
class Remark:
    """A note on a grade, as the teacher gets it."""

    code: str
    text: str
    holds: bool
    do: str | None  # the YAML or the command that settles it


def holds(note: Note) -> bool:
    return note.urgent and note.code not in _NO_DOUBT_OF_THE_NUMBER


def remark_on(note: Note, is_held: bool, student: str, entrant: str, league: str) -> Remark:
    lines = _settled_by().get(note.code, _AS_IT_STANDS) if note.urgent else None
    do = lines and lines.format(
        student=json.dumps(student, ensure_ascii=False),  # which is YAML too
        entrant=json.dumps(entrant, ensure_ascii=False),
        again=shlex.quote(note.facts.get("rival", entrant)),
        league=shlex.quote(league),
        days=note.facts.get("days", 0),
    )
    return Remark(note.code, note.text, is_held and holds(note), do)


@cache
def _settled_by() -> dict[str, str | None]:
    ways = yaml.safe_load(Path(__file__).with_name("settled_by.yaml").read_bytes())
    return {code: way["do"] for way in ways for code in way["codes"]}
