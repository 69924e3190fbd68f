"""Put marks into the teacher's own export from Canvas, Moodle or Blackboard."""

from __future__ import annotations

import hashlib
import html
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cutcard.core.text import listing, one_line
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
_EXCUSED = ("EX", "EXCUSED", "EXEMPT")
_FEEDBACK = re.compile(r"feedback|comment|komment|coment", re.IGNORECASE)


@dataclass(frozen=True)
class Replacement:
    """A cell that held a different mark."""

    id: str
    before: str
    after: str


class Filled(NamedTuple):
    data: bytes
    replaced: tuple[Replacement, ...]
    warnings: list[str]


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
        self.is_moodles = bool(self._roster.prefix)
        self._new_title = title or league
        self._column = self._find_column(title, league)
        feedback = [n for n, each in enumerate(sheet.titles) if _FEEDBACK.search(each)]
        last = len(plain) - 1  # where it is in any language, if the assignment has one
        if last > self._column + 1 and not any(row[last] for row in sheet.rows):
            feedback = feedback or [last]
        self._feedback = feedback[-1] if self.is_moodles and feedback else None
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
        if self.is_moodles and not found:  # in any language, the maximum follows the grade
            found = [n - 1 for n in range(1, len(titles)) if self._is_maximum(n)]
        if title is not None:
            is_there = any(plain_title(each).startswith(plain_title(title)) for each in titles)
            return sheet.column(title) if found or is_there or self.is_moodles else len(titles)
        named = [n for n in found if plain_title(bare_title(titles[n])) == plain_title(league)]
        # A column of another name that already has marks is probably another assignment's.
        taken = not (named or self.is_moodles) and any(
            not _NO_MARK.fullmatch(row[n])
            for n in found
            for student in self._roster.students
            for row in student.rows
        )
        found = named or found
        if taken or len(found) > 1 or (self.is_moodles and not found):
            choices = ", ".join(titles[n] for n in found or range(len(titles)))
            raise sheet.error(sheet.header, f"say which column to fill, with --column: {choices}")
        return found[0] if found else len(titles)

    @property
    def title(self) -> str:
        """Of the column that is filled."""
        return [*self._sheet.titles, self._new_title][self._column]

    def _is_maximum(self, column: int) -> bool:
        texts = {student.rows[0][column] for student in self._roster.students}
        return len(texts) == 1 and bool(re.fullmatch(r"\d+[.,]\d+", min(texts)))

    @property
    def digest(self) -> str:
        return hashlib.sha256(self._sheet.path.read_bytes()).hexdigest()

    def _out_of(self) -> float | None:
        sheet, students = self._sheet, self._roster.students
        if self.is_moodles:
            titled = [n for n, x in enumerate(sheet.titles) if plain_title(x).startswith("maxim")]
            texts = [each.rows[0][[*titled, self._column + 1][0]] for each in students]
        else:
            # In any language, Canvas has the maximums above the first student.
            top = students[0].rows[0].line if self._canvas else 0
            texts = [
                row[self._column]
                for row in sheet.rows
                if row.line < top or "pointspossible" in map(plain_title, row.texts)
            ]
            texts += re.findall(r"Total Pts: ([\d.,]+)", self.title)
        numbers = {float(x.replace(",", ".")) for x in texts if re.fullmatch(r"\d+([.,]\d+)?", x)}
        return numbers.pop() if len(numbers) == 1 else None

    def fill(self, grades: Sequence[Grade], points: float) -> Filled:
        """A student with no points keeps whatever the cell held: no mark is not a zero."""
        sheet, by_id = self._sheet, {grade.id: grade for grade in grades}
        assert sheet.header
        out_of, is_new = self._out_of(), self._column == len(sheet.titles)
        scale = out_of / points if out_of and points else 1  # out of 0 is for extra credit
        changes: dict[int, dict[int, str]] = {}
        if is_new:
            changes = {row.line: {self._column: ""} for row in sheet.rows}
            changes[sheet.header.line] = {self._column: inert(self._new_title)}
        replaced, kept, capped, reworded = [], [], [], []
        for student in self._roster.students:
            grade, held = by_id.pop(student.known_as or "", None), student.rows[0][self._column]
            if grade is None:
                continue
            if held.upper() in _EXCUSED:
                kept += [] if grade.status == "excused" else [grade.id]
                continue
            cells = {}
            if grade.points is not None:
                mark = round(grade.points * scale, 2)
                if self.is_moodles and out_of and mark > out_of:  # or it would skip the row
                    mark = out_of
                    capped.append(grade.id)
                cells[self._column] = sheet.format(mark)
            elif grade.status == "excused" and self._canvas:
                cells[self._column] = "EX"
            if cells and not _NO_MARK.fullmatch(held) and not _same(held, cells[self._column]):
                replaced.append(Replacement(grade.id, one_line(held), cells[self._column]))
            comment = self._feedback
            if comment is not None and (cells or not student.rows[0][comment]):
                cells[comment] = _comment(grade)
                if _is_anothers(student.rows[0][comment], cells[comment]):
                    reworded.append(grade.id)
            for row in student.rows:
                changes.setdefault(row.line, {}).update(cells)

        name, warnings = sheet.path.name, list(self._roster.warnings)
        if scale != 1:
            warnings.append(
                f"the column in {name} is out of {out_of:g} and the rubric of {points:g}, "
                "so the marks in it are scaled"
            )
        if (self._canvas or self.is_moodles) and not is_new and out_of is None:
            warnings.append(f"{name} gives no maximum, so the marks in it are out of {points:g}")
        locked = [
            s.id for s in self._roster.students if self._roster.cell(s, "gradecanbechanged") == "No"
        ]
        for ids, words in [
            (by_id, "has no row for {}, so their marks are not in it"),
            (kept, "has {} excused, so their marks are not in it"),
            (capped, "has the maximum for {}, since Moodle takes no more"),
            (reworded, "has comments for {}, which the copy replaces"),
            (locked, "says that the grades of {} cannot be changed, so Moodle will skip them"),
        ]:
            if ids:
                warnings.append(f"{name} {words.format(listing(ids))}")
        return Filled(sheet.filled(changes), tuple(replaced), warnings)


def _same(one: str, other: str) -> bool:
    try:
        return abs(float(one.replace(",", ".")) - float(other.replace(",", "."))) < 0.005
    except ValueError:
        return one == other


def _is_anothers(held: str, ours: str) -> bool:
    """Whether a comment is more than one of our own, which starts with a criterion's points."""
    return held not in ("", ours) and not re.match(r"[^.,]{1,60} [\d.]+/[\d.]+", held)


def _comment(grade: Grade) -> str:
    parts = [f"{mark.name} {mark.points:g}/{mark.max:g}" for mark in grade.criteria]
    parts += [mark.comment for mark in grade.criteria if mark.comment]
    if grade.status == "excused":
        parts = []
    # Moodle shows this as HTML, and the explanation may quote a student's file name.
    return inert(
        html.escape(". ".join(filter(None, [", ".join(parts), grade.explanation])), quote=False)
    )
