"""The marks that people give, read from a sheet."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from cutcard.core.text import count, listing, printable
from cutcard.intake.roster import Roster, Student
from cutcard.intake.sheets import Sheet
from cutcard.settings.league_file import CriterionKeys
from cutcard.settings.section import Text, key, later

from .criterion import Evidence, Mark, RubricTest
from .options import Options


@dataclass(frozen=True)
class Given:
    marks: list[float]
    comments: list[str]


@dataclass(frozen=True)
class ManualSheet:
    path: Path
    columns: list[str]
    comments: list[str]
    points: float
    given: Mapping[str, Given] | None = None  # None while there is no such file
    strays: tuple[str, ...] = ()


class Manual(RubricTest):
    name = "manual"
    automatic = False
    uses_scores = False

    class Keys(CriterionKeys):
        sheet: Text = later("The sheet of marks", alias="from")
        columns: list[Text] = key("The titles of the columns whose mean is the mark", ...)
        comments: list[Text] = key("The titles of the columns that go into feedback", [])

    def read(self, options: Options) -> ManualSheet:
        keys = options.read(Manual.Keys)
        return ManualSheet(options.path("from"), keys.columns, keys.comments, options.points)

    def prepare(self, settings: ManualSheet, ids: Collection[str]) -> ManualSheet:
        if not settings.path.exists():
            return settings
        roster = Roster(settings.path, ids, settings.columns)
        roster.check_matches(ids)
        given = {
            each.known_as or each.id: _read_row(roster.sheet, each, settings)
            for each in roster.students
        }
        strays = tuple(id_ for id_ in given if given[id_].marks and id_ not in ids)
        return replace(settings, given=given, strays=strays)

    def mark(self, settings: ManualSheet, evidence: Evidence) -> Mark:
        if settings.given is None:
            return Mark(0, "not yet marked", pending=True)
        file = settings.path.name
        rows = {name: settings.given[name] for name in evidence.names if name in settings.given}
        marked = [row for row in rows.values() if row.marks]
        flag: str | None = None
        if not marked:
            flag = f"{file} has no mark"
            if settings.strays:
                flag += f"; its rows for {listing(settings.strays)} match no submission"
            return Mark(0, "not yet marked", flag=flag, pending=True)

        own = marked[0]
        if lacking := len(settings.columns) - len(own.marks):
            flag = f"{file} lacks {count(lacking, 'mark')}"
        if any(row.marks != own.marks for row in marked):
            flag = f"{file} gives this team's members different marks"
        rounded = min(math.floor(fmean(own.marks) + 0.5), settings.points)  # a half goes up
        share, comment = rounded / (settings.points or 1), "\n".join(own.comments)
        return Mark(share, "marked by the teaching staff", flag=flag, comment=comment)


def _read_row(sheet: Sheet, student: Student, settings: ManualSheet) -> Given:
    columns = [sheet.column(title) for title in settings.columns]
    first, *others = [[sheet.number(row, column) for column in columns] for row in student.rows]
    if any(reading != first for reading in others):
        raise sheet.error(student.rows[-1], f"{student.id} has two rows of different marks")
    marks = [mark for mark in first if mark is not None]
    for mark in marks:
        if not 0 <= mark <= settings.points:
            raise sheet.error(student.rows[0], f"{mark:g} is not from 0 to {settings.points:g}")
    said = [row[sheet.column(title)] for row in student.rows for title in settings.comments]
    return Given(marks, [printable(text) for text in dict.fromkeys(said) if text])
