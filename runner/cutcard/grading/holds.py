"""Which notes hold a mark back, and the lines that settle each. No I/O.

A hold is for real doubt about the number. A suspected copy needs attention, but holds nothing.
"""

import json
import shlex
from collections.abc import Iterable
from dataclasses import dataclass

from cutcard.core.notes import Note
from cutcard.programs.intake.files import Guess

_AS_IT_STANDS = "grading:\n  reviewed:\n    - {student}"
_DAYS_LATE = "contestants:\n  - {{id: {entrant}, days_late: {days}}}"
_OWNER = "contestants:\n  - {{id: {entrant}, belongs_to: THEIR_ID}}"
_PLAYER = "contestants:\n  - {{id: {entrant}, player: THE_CLASS}}"
_GRADE = "cutcard grade {league}"

# By code. None is for what must be settled in another file, which the note names. An urgent note
# of any other code is settled by accepting the mark as it stands.
_SETTLED_BY = {
    "lateness_assumed": _DAYS_LATE,
    "lateness_unknown": _DAYS_LATE,
    "late_write_up": _DAYS_LATE,
    "moodle_draft": _DAYS_LATE,
    "group_or_id": _OWNER,
    "team_unknown": None,
    "time_ambiguous": _DAYS_LATE,
    "clocks_may_have_changed": "grading:\n  timezone: YOUR_ZONE",
    "name_used_twice": _OWNER,
    "name_unmatched": _OWNER,
    "roster_without_names": _OWNER,
    "team_ambiguous": _OWNER,
    "not_on_roster": _OWNER,
    "several_players": _PLAYER,
    "chosen_player_gone": _PLAYER,
    Guess.PASSED_OVER: _PLAYER,
    "unreadable": "contestants:\n  - {{id: {entrant}, path: THE_MENDED_WORK, replaces: true}}",
    "module_missing": _GRADE + " --again {again}",
    "signalled": _GRADE + " --again {again}",
    "rival_expelled": _GRADE + " --again {again}",
    "game_failed": _GRADE,
    Guess.BUILD_CUT_SHORT: _GRADE,
    "ends_out_of_order": None,
    "no_manual_mark": None,
    "manual_mark_lacking": None,
    "mark_may_be_astray": None,
    "team_mates_differ": None,
    "nothing_to_add_to": None,
    "may_be_its_work": None,
}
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
    lines = _SETTLED_BY.get(note.code, _AS_IT_STANDS) if note.urgent else None
    do = lines and lines.format(
        student=json.dumps(student, ensure_ascii=False),  # which is YAML too
        entrant=json.dumps(entrant, ensure_ascii=False),
        again=shlex.quote(note.facts.get("rival", entrant)),
        league=shlex.quote(league),
        days=note.facts.get("days", 0),
    )
    return Remark(note.code, note.text, is_held and holds(note), do)


@dataclass
class Decision:
    """One kind of note, for all the students who have it."""

    holds: bool
    students: dict[str, list[str]]  # by the note's text
    lines: dict[str, None]  # which settle it for them all, so a heading comes only once


def decisions(remarks: Iterable[tuple[str, Remark]]) -> list[Decision]:
    """Each remark comes with its student's id. Those that hold a mark come first."""
    found: dict[tuple[str, bool], Decision] = {}
    for student, remark in remarks:
        decision = found.setdefault((remark.code, remark.holds), Decision(remark.holds, {}, {}))
        decision.students.setdefault(remark.text, []).append(student)
        decision.lines |= dict.fromkeys((remark.do or "").splitlines())
    return sorted(found.values(), key=lambda each: not each.holds)
