"""The marks that people give, read from a sheet."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

from cutcard.core.text import Note, printable
from cutcard.course.roster import Roster, Student
from cutcard.course.sheets import Sheet
from cutcard.league.settings.keys import Text, key
from cutcard.league.settings.league_file import CriterionKeys
from cutcard.wording import wordings

from .criterion import Evidence, Mark, Options, RubricTest


@dataclass(frozen=True)
class Given:
    marks: list[float]
    comments: list[str]
    name: str

    @property
    def is_filled(self) -> bool:
        return bool(self.marks or self.comments)

    @property
    def mean(self) -> Fraction:
        """An exact fraction, so that a float's error cannot round a half down."""
        return sum(Fraction(str(mark)) for mark in self.marks) / Fraction(len(self.marks))


@dataclass(frozen=True)
class ManualSheet:
    path: Path
    keys: "Manual.Keys"
    points: float
    given: Mapping[str, Given] | None = None  # None while there is no such file
    strays: tuple[str, ...] = ()  # the ids of rows that are nobody's
    notes: tuple[Note, ...] = ()

    @property
    def was_rounded_by_version_1(self) -> bool:
        """It rounded a mean to a whole point, if the sheet had only whole numbers."""
        rows = [row for row in (self.given or {}).values() if row.marks]
        is_whole = not any(x % 1 for row in rows for x in (self.points, *row.marks))
        return is_whole and not self.keys.round_to and any(row.mean % 1 for row in rows)


class Manual(RubricTest):
    name = "manual"
    automatic = False
    uses_scores = False

    class Keys(CriterionKeys):
        sheet: Text = key("The sheet of marks", ..., alias="from")
        columns: list[Text] = key("The titles of the columns whose mean is the mark", ...)
        comments: list[Text] = key("The titles of the columns that go into feedback", [])
        round_to: float | None = key(
            "What the mean is rounded to; 0.01 by default", ge=0.01, le=10**6
        )

    def read(self, options: Options) -> ManualSheet:
        return ManualSheet(options.path("from"), options.keys, options.points)

    def prepare(self, settings: ManualSheet, ids: Collection[str]) -> ManualSheet:
        if not settings.path.exists():
            return settings
        roster = Roster(settings.path, ids, settings.keys.columns)
        roster.check_matches(ids)
        given = {each.key: _read_row(roster.sheet, each, settings) for each in roster.students}
        strays = tuple(id_ for id_, row in given.items() if row.is_filled and id_ not in ids)
        return replace(settings, given=given, strays=strays, notes=(*roster.notes,))

    def mark(self, settings: ManualSheet, evidence: Evidence) -> Mark:
        file, given, names = settings.path.name, settings.given or {}, evidence.names
        marked = [name for name in dict.fromkeys(names) if name in given and given[name].marks]
        differ = len({(*given[name].marks,) for name in marked}) > 1
        # Names after the submission's id are team-mates'. If their marks differ, we cannot choose.
        place_of_id = max((n for n, name in enumerate(names) if name == evidence.id), default=0)
        is_a_mates = bool(marked) and names.index(marked[0]) > place_of_id
        source = [] if differ and is_a_mates else marked[:1]
        # A team-mate's comment is private, unless it stands beside the mark that is shared.
        heard = [names[0], evidence.team or "", *source]
        rows = [given[name] for name in heard if name in given and name in names]
        comment = "\n".join(dict.fromkeys(text for row in rows for text in row.comments))
        if not source:
            flag = _why_unmarked(settings, marked)
            return Mark(0, "not yet marked", flag=flag, pending=True, comment=comment)

        own, doubt = given[source[0]], None
        if lacking := len(settings.keys.columns) - len(own.marks):
            doubt = Note.of("manual_mark_lacking", file=file, lacking=lacking).to_decide()
        elif is_a_mates:
            doubt = Note.of("team_mates_mark", file=file, id=source[0])
        elif differ:
            doubt = Note.of("members_marks_differ", file=file, id=source[0])
        share = _rounded(own.mean, settings) / (settings.points or 1)
        return Mark(share, "marked by the teaching staff", flag=doubt, comment=comment)


def _why_unmarked(settings: ManualSheet, marked_mates: list[str]) -> Note:
    file = settings.path.name
    if settings.given is None:
        return Note.of("no_manual_mark", wordings()["notes"]["no_manual_sheet"], file=file)
    if marked_mates:
        return Note.of("team_mates_differ", file=file, ids=marked_mates)
    if settings.strays:
        return Note.of("mark_may_be_astray", file=file, ids=settings.strays)
    return Note.of("no_manual_mark", "{file} has no mark", file=file)


def _rounded(mean: Fraction, settings: ManualSheet) -> float:
    """A half goes up, and full marks stay full."""
    step = Fraction(str(settings.keys.round_to or 0.01))
    rounded = float(math.floor(mean / step + Fraction(1, 2)) * step)
    return settings.points if float(mean) == settings.points else min(rounded, settings.points)


def _read_row(sheet: Sheet, student: Student, settings: ManualSheet) -> Given:
    columns = [sheet.column(title) for title in settings.keys.columns]
    first, *others = [[sheet.number(row, column) for column in columns] for row in student.rows]
    if any(reading != first for reading in others):
        raise sheet.error(student.rows[-1], f"{student.id} has two rows of different marks")
    marks = [mark for mark in first if mark is not None]
    for mark in marks:
        if not 0 <= mark <= settings.points:
            raise sheet.error(student.rows[0], f"{mark:g} is not from 0 to {settings.points:g}")
    remarks = [column for title in settings.keys.comments for column in sheet.columns(title)]
    said = [row.typed(column) for row in student.rows for column in remarks]
    return Given(marks, [printable(text) for text in dict.fromkeys(said) if text], student.name)
