"""Make the upload: the teacher's own gradebook, with marks where no person has given one."""

import hashlib
import html
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from cutcard.core.notes import Note
from cutcard.core.text import one_line
from cutcard.course.names import plain_title, words_of
from cutcard.course.platforms.book import the_number
from cutcard.course.platforms.built_in import book_of
from cutcard.course.platforms.moodle import Worksheet
from cutcard.course.roster import Roster
from cutcard.course.sheets import Row, bare_title
from cutcard.grading.history import stored_sheet
from cutcard.grading.mark import Grade
from cutcard.grading.marksheet import Replacement
from cutcard.publish.tables import inert

_EXCUSED = ("EX", "EXCUSED", "EXEMPT")
# What a spreadsheet that splits cells at semicolons would take for the start of a formula.
_FORMULA = re.compile(r'(?:^|(?<=;))(?:[\s"]*+[-=+@\uff1d\uff0b\uff0d\uff20])++')
# Why some students' cells stay as they were, by the note's code.
_KEPT = {
    "marks_kept": (
        "Kept the marks that someone else put in {file} for {ids}; --overwrite replaces them"
    ),
    "comments_kept": (
        "Kept the comments that someone else put in {file} for {ids}; --overwrite replaces them"
    ),
    "excused_in_gradebook": "{file} has {ids} excused, so they stay excused",
}


class Filled(NamedTuple):
    data: bytes
    typed: tuple[str, ...]  # the students whose marks in it are a person's
    replaced: tuple[Replacement, ...]  # a person's marks, under --overwrite
    kept: list[Note]
    notes: list[Note]
    for_upload: list[Note]


@dataclass
class _Cells:
    """What becomes of one student's cells."""

    new: dict[int, str] = field(default_factory=dict)  # by column
    theirs: str = ""  # the mark that a person had put there
    kept: str = ""  # the code of the note that says what was kept from being replaced


class Gradebook:
    """Made before any match, so that a wrong file or column costs no time.

    `earlier` are the folders of earlier gradings, which tell our own marks from a person's.
    """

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
        book.check(self.title)
        self._out_of = None if self._is_new else book.maximum(self._column)
        if book.platform and not self._is_new and self._out_of is None:
            raise sheet.header_error(
                f"it does not give one maximum for {self.title}, so no mark can be scaled to it. "
                f"Give the assignment its points in {book.platform}, and export this again"
            )
        self._comments = book.comments(self._column)

    def _find_column(self, title: str | None, league: str) -> int:
        """One past the last column means a new one."""
        sheet, titles, book = self._sheet, self._sheet.titles, self._book
        found, is_only = book.assignments(league), book.is_for_one_assignment
        if title is not None:
            is_there = any(plain_title(each).startswith(plain_title(title)) for each in titles)
            return sheet.column(title) if found or is_there or is_only else len(titles)
        if not found and not is_only:
            return len(titles)
        named = [n for n in found if _name_of(titles[n]) == plain_title(league)]
        meant = named or [n for n in found if book.is_for_any_name(n)]
        if len(meant) != 1:
            choices = ", ".join(titles[n] for n in named or found or range(len(titles)))
            raise sheet.header_error(
                f"no one column is called {league}, so say which column to fill, "
                f"with --column: {choices}"
            )
        return meant[0]

    @property
    def digest(self) -> str:
        return hashlib.sha256(self._sheet.path.read_bytes()).hexdigest()

    def fill(self, grades: Sequence[Grade], points: float) -> Filled:
        """A student with no points keeps whatever the cell held: no mark is not a zero."""
        sheet, book, column = self._sheet, self._book, self._column
        changes = book.new_column(inert(self.title), points) if self._is_new else {}
        students = self._roster.by_key
        listed = [grade for grade in grades if grade.id in students]
        marks, typed, replaced = {}, [], []
        kept: dict[str, dict[str, None]] = {code: {} for code in _KEPT}
        for grade in listed:
            for row in students[grade.id].rows:
                cells = self._cells(row, grade, points)
                changes.setdefault(row.line, {}).update(cells.new)
                marks[grade.id] = mark = cells.new.get(column, row[column])
                if cells.kept:
                    kept[cells.kept][grade.id] = None
                if cells.theirs and column not in cells.new:
                    typed.append(grade.id)
                elif cells.theirs and not _same(cells.theirs, mark):
                    replaced.append(Replacement(grade.id, one_line(cells.theirs), mark))

        notes = list(self._roster.notes)
        if ids := [grade.id for grade in grades if grade.id not in students]:
            wording = "{file} has no row for {ids}, so their marks are not in it"
            notes.append(sheet.note("no_row", wording, ids=ids))
        teams = {grade.id: grade.team for grade in listed if grade.team}
        penalised = [grade.id for grade in listed if grade.late_penalty]
        return Filled(
            book.write(changes, column),
            tuple(typed),
            tuple(replaced),
            [sheet.note(code, _KEPT[code], ids=[*ids]) for code, ids in kept.items() if ids],
            notes,
            [*self._for_upload(listed, points), *book.steps(column, marks, teams, penalised)],
        )

    def _cells(self, row: Row, grade: Grade, points: float) -> _Cells:
        column, comments = self._column, self._comments
        mark, old = self._mark(grade, points), row[column]
        is_theirs = self._book.is_mark(old, column) and not self._is_our_mark(old, grade.id)
        cells = _Cells(theirs=old if is_theirs else "")
        if grade.status == "held":
            return cells
        if cells.theirs.upper() in _EXCUSED:
            cells.kept = "" if grade.status == "excused" else "excused_in_gradebook"
            return cells
        if mark is not None and (self._overwrite or not is_theirs):
            cells.new[column] = mark
        elif self._book.is_mark(old, column) and not (mark and _same(old, mark)):
            cells.kept = "marks_kept" if mark else ""
            return cells  # our comment would not fit the mark that stays
        if comments is not None:
            comment = row.typed(comments)
            if not comment or self._is_our_comment(comment, grade) or (mark and self._overwrite):
                cells.new[comments] = _comment(grade)
            elif mark:
                cells.kept = "comments_kept"
        return cells

    def _mark(self, grade: Grade, points: float) -> str | None:
        """As the column takes it, if there is one to give."""
        if grade.points is None:
            return self._book.excused if grade.status == "excused" else None
        mark, most = grade.points, self._out_of
        if most and points:  # a column out of 0 is for extra credit
            mark = most * (min(mark, points) if self._book.is_capped else mark) / points
        return self._sheet.format(mark)

    def _is_our_mark(self, text: str, id_: str) -> bool:
        marks = (self._mark(grade, points) for grade, points in self._written.get(id_, []))
        return any(mark and _same(text, mark) for mark in marks)

    def _is_our_comment(self, text: str, grade: Grade) -> bool:
        grades = [grade, *(each for each, _ in self._written.get(grade.id, []))]
        return any(_gist(text) == _gist(_comment(each)) for each in grades)

    @cached_property
    def _written(self) -> dict[str, list[tuple[Grade, float]]]:
        """Each student's grades that earlier gradings put in this column, and their maximum."""
        written: dict[str, list[tuple[Grade, float]]] = {}
        for sheet in map(stored_sheet, self._earlier):
            if sheet and sheet.column and _name_of(sheet.column) == _name_of(self.title):
                for grade in sheet.grades:
                    # A person's mark may equal ours by chance, and it stays theirs.
                    if grade.id not in sheet.typed:
                        written.setdefault(grade.id, []).append((grade, sheet.out_of))
        return written

    def _for_upload(self, grades: Sequence[Grade], points: float) -> Iterator[Note]:
        book, out_of = self._book, self._out_of
        if out_of and points and out_of != points:
            wording = "The marks are scaled from the rubric's {points:g} to the column's {out_of:g}"
            yield Note.of("marks_scaled", wording, out_of=out_of, points=points)
        if book.is_capped and (ids := [x.id for x in grades if (x.points or 0) > points]):
            wording = "The marks of {ids} are the maximum, since {platform} takes no more"
            yield Note.of("capped", wording, ids=ids, platform=book.platform)
        excused = [grade.id for grade in grades if grade.status == "excused"]
        if excused and book.platform and not book.excused:
            wording = "Excuse {ids} in {platform} yourself, since no import can"
            yield Note.of("excuse_by_hand", wording, ids=excused, platform=book.platform)


def _name_of(title: str) -> str:
    return plain_title(bare_title(title))


def _same(one: str, other: str) -> bool:
    numbers = the_number([one]), the_number([other])
    return one == other or (None not in numbers and numbers[0] == numbers[1])


def _gist(comment: str) -> str:
    """Without the markup, spaces and punctuation that a platform may change as it stores it."""
    return "".join(words_of(html.unescape(re.sub(r"</?(?:br|p|div)\b[^<>]*>", "", comment))))


def _comment(grade: Grade) -> str:
    """As HTML that shows just what was typed. The explanation may quote a student's file name."""
    parts = [f"{mark.name} {mark.points:g}/{mark.max:g}" for mark in grade.criteria]
    parts += [mark.comment for mark in grade.criteria if mark.comment]
    if grade.status == "excused":
        parts = []
    text = ". ".join(filter(None, [", ".join(parts), grade.explanation]))
    text = "<br>".join(html.escape(text, quote=False).splitlines())
    return _FORMULA.sub(lambda found: "".join(f"&#{ord(x)};" for x in found[0]), text)
