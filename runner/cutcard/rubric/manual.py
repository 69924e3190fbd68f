"""The marks that people give, read from a sheet."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from cutcard.core.text import count, listing
from cutcard.intake.roster import Roster
from cutcard.settings.section import Text

from .criterion import Evidence, Mark, RubricTest
from .options import Options


@dataclass(frozen=True)
class _ManualSettings:
    path: Path
    columns: list[str]
    points: float
    given: Mapping[str, list[float]] | None = None
    strays: tuple[str, ...] = ()


class Manual(RubricTest):
    name = "manual"
    automatic = False
    uses_scores = False

    def read(self, options: Options) -> _ManualSettings:
        return _ManualSettings(
            options.path("from"), options.require("columns", list[Text]), options.points
        )

    def prepare(self, settings: _ManualSettings, ids: Collection[str]) -> _ManualSettings:
        roster = Roster(settings.path, ids, settings.columns)
        roster.check_matches(ids)
        sheet = roster.sheet
        columns = [sheet.column(title) for title in settings.columns]
        given = {}
        for student in roster.students:
            readings = [[sheet.number(row, column) for column in columns] for row in student.rows]
            if any(reading != readings[0] for reading in readings):
                raise sheet.error(student.rows[-1], f"{student.id} has two rows of different marks")
            marks = given[student.known_as or student.id] = [
                x for x in readings[0] if x is not None
            ]
            for mark in marks:
                if not 0 <= mark <= settings.points:
                    raise sheet.error(
                        student.rows[0], f"{mark:g} is not from 0 to {settings.points:g}"
                    )
        return replace(
            settings, given=given, strays=tuple(i for i in given if given[i] and i not in ids)
        )

    def mark(self, settings: _ManualSettings, evidence: Evidence) -> Mark:
        marks = (settings.given or {}).get(evidence.id)
        if not marks:
            flag = f"{settings.path.name} has no mark"
            if settings.strays:
                flag += f"; its rows for {listing(settings.strays)} match no submission"
            return Mark(0, "not yet marked", flag=flag, pending=True)
        lacking = len(settings.columns) - len(marks)
        rounded = min(math.floor(fmean(marks) + 0.5), settings.points)  # a half goes up
        return Mark(
            rounded / (settings.points or 1),
            "marked by the teaching staff",
            flag=f"{settings.path.name} lacks {count(lacking, 'mark')}" if lacking else None,
        )
