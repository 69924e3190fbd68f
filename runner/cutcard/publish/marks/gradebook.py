"""Put marks into a copy of the teacher's own gradebook."""

import hashlib
import html
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from cutcard.core.notes import Note
from cutcard.core.text import one_line
from cutcard.course.names import misnamed, plain_title
from cutcard.course.platforms.built_in import book_of
from cutcard.course.platforms.moodle import Worksheet
from cutcard.course.roster import Roster, Student
from cutcard.course.sheets import bare_title
from cutcard.grading.mark import Grade
from cutcard.grading.marksheet import Replacement
from cutcard.publish.tables import inert

_NO_MARK = re.compile(r"-?|needs (grading|marking).*|in progress.*", re.IGNORECASE)
_EXCUSED = ("EX", "EXCUSED", "EXEMPT")
# What a spreadsheet that splits cells at semicolons would take for the start of a formula.
_FORMULA = re.compile(r'(?:^|(?<=;))(?:[\s"]*+[-=+@\uff1d\uff0b\uff0d\uff20])++')
# What can become of a student's cells that the teacher should hear of, by the note's code.
_WORDINGS = {
    "no_row": "{file} has no row for {ids}, so their marks are not in it",
    "excused_in_gradebook": "{file} has {ids} excused, so their marks are not in it",
    "capped": "{file} has the maximum for {ids}, since {platform} takes no more",
    "comments_replaced": "{file} has comments for {ids}, which the copy replaces",
    "names_misplaced": (
        "{file} has other students' names for {ids}, so their marks may be on the wrong rows; "
        "check its ids against the roster"
    ),
}


class Filled(NamedTuple):
    data: bytes
    replaced: tuple[Replacement, ...]
    kept: list[Note]
    notes: list[Note]
    for_upload: list[Note]


class Gradebook:
    """Made before any match, so that a wrong file or column costs no time."""

    def __init__(
        self,
        path: Path,
        ids: Collection[str],
        title: str | None,
        league: str,
        *,
        overwrite: bool = False,
        earlier: Sequence[Path] = (),
    ) -> None:
        self._overwrite, self._earlier = overwrite, earlier
        self._roster = Roster(path, ids)
        self._roster.check_matches(ids)
        sheet = self._sheet = self._roster.sheet
        if sheet.header is None:
            raise sheet.error(None, "it has no row of titles, so no column can be filled")
        book = self._book = book_of(self._roster)
        self.is_moodles = isinstance(book, Worksheet)
        self._column = self._find_column(title, league)
        self._is_new = self._column == len(sheet.titles)
        self.title = title or league if self._is_new else sheet.titles[self._column]
        if self._column == self._roster.column:
            raise sheet.header_error(f"the column {title} holds the ids")
        self._out_of = None if self._is_new else book.maximum(self._column)
        self._comments = book.comments(self._column)

    def _find_column(self, title: str | None, league: str) -> int:
        """One past the last column means a new one."""
        sheet, titles, book = self._sheet, self._sheet.titles, self._book
        book.check(title)
        found, is_only = book.assignments(league), book.is_for_one_assignment
        if title is not None:
            is_there = any(plain_title(each).startswith(plain_title(title)) for each in titles)
            return sheet.column(title) if found or is_there or is_only else len(titles)
        named = [n for n in found if plain_title(bare_title(titles[n])) == plain_title(league)]
        # A column of another name that already has marks is probably another assignment's.
        taken = not (named or is_only) and any(
            not _NO_MARK.fullmatch(row[n])
            for n in found
            for student in self._roster.students
            for row in student.rows
        )
        found = named or found
        if taken or len(found) > 1 or (is_only and not found):
            choices = ", ".join(titles[n] for n in found or range(len(titles)))
            raise sheet.header_error(f"say which column to fill, with --column: {choices}")
        return found[0] if found else len(titles)

    @property
    def digest(self) -> str:
        return hashlib.sha256(self._sheet.path.read_bytes()).hexdigest()

    def fill(self, grades: Sequence[Grade], points: float) -> Filled:
        """A student with no points keeps whatever the cell held: no mark is not a zero."""
        sheet, book, column = self._sheet, self._book, self._column
        assert sheet.header
        scale = self._out_of / points if self._out_of and points else 1  # 0 is for extra credit
        changes: dict[int, dict[int, str]] = {}
        if self._is_new:
            changes = {row.line: {column: ""} for row in sheet.rows}
            changes[sheet.header.line] = {column: inert(book.new_title(self.title, points))}
        left, marks, replaced = {grade.id: grade for grade in grades}, {}, []
        noted: dict[str, list[str]] = {code: [] for code in (*_WORDINGS, "excuse_by_hand")}
        for student in self._roster.students:
            if grade := left.pop(student.known_as or "", None):
                held, cells = student.rows[0][column], self._cells(student, grade, scale, noted)
                marks[grade.id] = mark = cells.get(column, held)
                if column in cells and not _NO_MARK.fullmatch(held) and not _same(held, mark):
                    replaced.append(Replacement(grade.id, one_line(held), mark))
                for row in student.rows:
                    changes.setdefault(row.line, {}).update(cells)

        names = {student.key: student.name for student in self._roster.students}
        noted["names_misplaced"] = misnamed(names, {grade.id: grade.name for grade in grades})
        noted["no_row"] = list(left)
        teams = {grade.id: grade.team for grade in grades if grade.team and grade.id in marks}
        penalised = [grade.id for grade in grades if grade.late_penalty and grade.id in marks]
        notes = [*self._notes(noted, points), *book.cautions(column, marks, teams, penalised)]
        for_upload = list(book.instructions(column))
        if book.platform and (ids := noted["excuse_by_hand"]):
            wording = "Excuse {ids} in {platform} yourself, since no import can"
            for_upload.append(Note.of("excuse_by_hand", wording, ids=ids, platform=book.platform))
        return Filled(book.write(changes, column), tuple(replaced), [], notes, for_upload)

    def _cells(
        self, student: Student, grade: Grade, scale: float, noted: Mapping[str, list[str]]
    ) -> dict[int, str]:
        """The new text of a student's cells. Their id is added to `noted` under any code."""
        row, column, most = student.rows[0], self._column, self._out_of
        is_excused = grade.status == "excused"
        if row[column].upper() in _EXCUSED:
            if not is_excused:
                noted["excused_in_gradebook"].append(grade.id)
            return {}
        cells = {}
        if grade.points is not None:
            mark = round(grade.points * scale, 2)
            if self._book.is_capped and most and mark > most:
                mark = most
                noted["capped"].append(grade.id)
            cells[column] = self._sheet.format(mark)
        elif is_excused and self._book.excused:
            cells[column] = self._book.excused
        elif is_excused:
            noted["excuse_by_hand"].append(grade.id)
        if self._comments is not None and (cells or not row[self._comments]):
            cells[self._comments] = _comment(grade)
            if _is_anothers(row.typed(self._comments), cells[self._comments]):
                noted["comments_replaced"].append(grade.id)
        return cells

    def _notes(self, noted: Mapping[str, list[str]], points: float) -> Iterator[Note]:
        note, out_of = self._sheet.note, self._out_of
        yield from self._roster.notes
        if out_of and points and out_of != points:
            wording = (
                "the column in {file} is out of {out_of:g} and the rubric of {points:g}, "
                "so the marks in it are scaled"
            )
            yield note("marks_scaled", wording, out_of=out_of, points=points)
        if self._book.states_maximum and not self._is_new and out_of is None:
            wording = "{file} gives no maximum, so the marks in it are out of {points:g}"
            yield note("no_maximum", wording, points=points)
        for code, wording in _WORDINGS.items():
            if noted[code]:
                yield note(code, wording, ids=noted[code], platform=self._book.platform)


def _same(one: str, other: str) -> bool:
    try:
        return abs(float(one.replace(",", ".")) - float(other.replace(",", "."))) < 0.005
    except ValueError:
        return one == other


def _is_anothers(held: str, ours: str) -> bool:
    """Whether a person wrote the comment. Ours start with a criterion's points."""
    return held not in ("", ours) and not re.match(r"[^.,]{1,60} [\d.]+/[\d.]+", held)


def _comment(grade: Grade) -> str:
    """As HTML that shows just what was typed. The explanation may quote a student's file name."""
    parts = [f"{mark.name} {mark.points:g}/{mark.max:g}" for mark in grade.criteria]
    parts += [mark.comment for mark in grade.criteria if mark.comment]
    if grade.status == "excused":
        parts = []
    text = ". ".join(filter(None, [", ".join(parts), grade.explanation]))
    text = "<br>".join(html.escape(text, quote=False).splitlines())
    return _FORMULA.sub(lambda found: "".join(f"&#{ord(x)};" for x in found[0]), text)
