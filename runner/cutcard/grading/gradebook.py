"""Put marks into the teacher's own export from Canvas, Moodle or Blackboard."""

from __future__ import annotations

import html
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from cutcard.intake.roster import Roster
from cutcard.intake.sheets import bare_title, plain_title
from cutcard.report.tables import inert

from .marks import Grade

_CANVAS_ASSIGNMENT = re.compile(r".* \(\d+\)")
_CANVAS_COMPUTED = re.compile(r"(current|final) (score|points|grade)", re.IGNORECASE)
_BLACKBOARD_COLUMN = re.compile(r".*\| ?\d+")
_BLACKBOARD_COMPUTED = re.compile(r"(weighted )?total \[|overall grade", re.IGNORECASE)
_GRADE_TITLES = ("grade", "mark", "points", "score", "bewertung", "note", "calificación", "nota")
_NO_MARK = re.compile(r"-?|needs (grading|marking).*|in progress.*", re.IGNORECASE)
_FEEDBACK = re.compile(r"feedback|comment|komment|coment", re.IGNORECASE)


class Gradebook:
    """Made before any match, so that a wrong file or column costs no time."""

    def __init__(self, path: Path, ids: Collection[str], title: str | None, league: str) -> None:
        self._roster = Roster(path, ids)
        self._roster.check_matches(ids)
        sheet = self._sheet = self._roster.sheet
        if sheet.header is None:
            raise sheet.error(None, "it has no row of titles, so no column can be filled")
        plain = [plain_title(each) for each in sheet.titles]
        self._canvas = {"id", "sisuserid"} <= set(plain) or plain[:2] == ["student", "id"]
        self._moodle = bool(self._roster.prefix)
        self._new_title = title or league
        self._column = self._find_column(title, league)
        feedback = [n for n, each in enumerate(sheet.titles) if _FEEDBACK.search(each)]
        last = len(plain) - 1  # where it is in any language, if the assignment has one
        if last > self._column + 1 and not any(row[last] for row in sheet.rows):
            feedback = feedback or [last]
        self._feedback = feedback[-1] if self._moodle and feedback else None
        if self._column == self._roster.column:
            raise sheet.error(sheet.header, f"the column {title} holds the ids")
        if self._canvas and _CANVAS_COMPUTED.search(title or ""):
            raise sheet.error(sheet.header, f"Canvas ignores a column called {title} on import")

    def _find_column(self, title: str | None, league: str) -> int:
        """One past the last column means a new one."""
        sheet, titles = self._sheet, self._sheet.titles
        if self._canvas:
            found = [n for n, each in enumerate(titles) if _CANVAS_ASSIGNMENT.fullmatch(each)]
        else:
            found = [
                n
                for n, each in enumerate(titles)
                if plain_title(each) in (*_GRADE_TITLES, plain_title(league))
                or (_BLACKBOARD_COLUMN.fullmatch(each) and not _BLACKBOARD_COMPUTED.match(each))
            ]
        if self._moodle and not found:  # in any language, the maximum follows the grade
            found = [n - 1 for n in range(1, len(titles)) if self._constant(n)]
        if title is not None:
            is_there = any(plain_title(each).startswith(plain_title(title)) for each in titles)
            return sheet.column(title) if found or is_there or self._moodle else len(titles)
        named = [n for n in found if plain_title(bare_title(titles[n])) == plain_title(league)]
        # A column of another name that already has marks is probably another assignment's.
        taken = not (named or self._moodle) and any(
            not _NO_MARK.fullmatch(row[n])
            for n in found
            for student in self._roster.students
            for row in student.rows
        )
        found = named or found
        if taken or len(found) > 1 or (self._moodle and not found):
            choices = ", ".join(titles[n] for n in found or range(len(titles)))
            raise sheet.error(sheet.header, f"say which column to fill, with --column: {choices}")
        return found[0] if found else len(titles)

    @property
    def title(self) -> str:
        """Of the column that is filled."""
        return [*self._sheet.titles, self._new_title][self._column]

    def _constant(self, column: int) -> float | None:
        texts = {row[column].replace(",", ".") for row in self._sheet.rows}
        return (
            float(texts.pop())
            if len(texts) == 1 and re.fullmatch(r"\d+\.\d+", min(texts))
            else None
        )

    def warnings(self, grades: Sequence[Grade], points: float) -> list[str]:
        listed = {student.known_as for student in self._roster.students}
        absent = [grade.id for grade in grades if grade.id not in listed]
        name, warnings = self._sheet.path.name, list(self._roster.warnings)
        if absent:
            warnings.append(
                f"{name} has no row for {', '.join(absent)}, so their marks are not in it"
            )
        if (out_of := self._out_of()) not in (None, points):
            warnings.append(
                f"the column in {name} is out of {out_of:g}, but the rubric of {points:g}"
            )
        return warnings

    def _out_of(self) -> float | None:
        if self._moodle:
            return self._constant(self._column + 1)
        texts = [r[self._column] for r in self._sheet.rows if r[0].lower() == "points possible"]
        texts += re.findall(
            r"Total Pts: ([\d.,]+)", "".join(self._sheet.titles[self._column :][:1])
        )
        number = re.fullmatch(r"\d+([.,]\d+)?", texts[0]) if texts else None
        return float(number[0].replace(",", ".")) if number else None

    def filled(self, grades: Sequence[Grade]) -> bytes:
        """A student with no points keeps whatever the cell held: no mark is not a zero."""
        sheet, by_id = self._sheet, {grade.id: grade for grade in grades}
        assert sheet.header
        changes: dict[int, dict[int, str]] = {}
        if self._column == len(sheet.titles):
            changes = {row.line: {self._column: ""} for row in sheet.rows}
            changes[sheet.header.line] = {self._column: inert(self._new_title)}
        for student in self._roster.students:
            grade = by_id.get(student.known_as or "")
            if grade is None:
                continue
            cells = {}
            if grade.points is not None:
                cells[self._column] = sheet.format(grade.points)
            elif grade.status == "excused" and self._canvas:
                cells[self._column] = "EX"
            comment = self._feedback
            if comment is not None and (cells or not student.rows[0][comment]):
                cells[comment] = _comment(grade)
            for row in student.rows:
                changes.setdefault(row.line, {}).update(cells)
        return sheet.filled(changes)


def _comment(grade: Grade) -> str:
    parts = [f"{mark.name} {mark.points:g}/{mark.max:g}" for mark in grade.criteria]
    if grade.status == "excused":
        parts = []
    # Moodle shows this as HTML, and the explanation may quote a student's file name.
    return inert(
        html.escape(". ".join(filter(None, [", ".join(parts), grade.explanation])), quote=False)
    )
