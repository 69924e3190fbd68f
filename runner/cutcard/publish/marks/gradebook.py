"""Make the upload: the teacher's own gradebook, with marks where no person has given one."""

import hashlib
import html
import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from cutcard.core.text import Note, one_line, worded
from cutcard.course.grouping import gathered
from cutcard.course.names import plain_title, words_of
from cutcard.course.platforms.book import Marks, the_number
from cutcard.course.platforms.built_in import book_of
from cutcard.course.platforms.moodle import Worksheet
from cutcard.course.roster import Roster
from cutcard.course.sheets import Row, bare_title
from cutcard.grading.mark import Grade
from cutcard.grading.marksheet import Change, stored_sheet
from cutcard.publish.tables import inert

_EXCUSED = ("EX", "EXCUSED", "EXEMPT")
# What a spreadsheet that splits cells at semicolons would take for the start of a formula.
_FORMULA = re.compile(r'(?:^|(?<=;))(?:[\s"]*+[-=+@\uff1d\uff0b\uff0d\uff20])++')
# The codes of the notes that say why some students' cells stay as they were.
_KEPT = ("marks_kept", "comments_kept", "excused_in_gradebook")
_Texts = dict[int, str]  # by column


class Filled(NamedTuple):
    data: bytes
    typed: tuple[str, ...]  # the students whose marks in it are a person's
    replaced: tuple[Change, ...]  # a person's marks, under --overwrite
    kept: list[Note]
    notes: list[Note]
    for_upload: list[Note]
    overruled: set[str]  # the students whose mark in it is not the one that cutcard would give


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
        self.digest = hashlib.sha256(sheet.path.read_bytes()).hexdigest()
        self.is_moodles = isinstance(book, Worksheet)
        self._column = self._find_column(title, league)
        self._is_new = self._column == len(sheet.titles)
        self.title = title or league if self._is_new else sheet.titles[self._column]
        if self._column == self._roster.column:
            raise sheet.header_error(f"the column {title} holds the ids")
        book.check(self.title)
        self._out_of = None if self._is_new else book.maximum(self._column)
        if book.platform and not self._is_new and self._out_of is None:
            raise sheet.header_error(worded("no_maximum", title=self.title, book=book))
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
            raise sheet.header_error(worded("which_column", league=league, choices=choices))
        return meant[0]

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
                theirs = self._persons_mark(row[column], grade.id)
                new, why_kept = self._cells(row, grade, points, theirs)
                changes.setdefault(row.line, {}).update(new)
                marks[grade.id] = mark = new.get(column, row[column])
                if why_kept:
                    kept[why_kept][grade.id] = None
                if theirs and column not in new:
                    typed.append(grade.id)
                elif theirs and not _same(theirs, mark):
                    replaced.append(Change(grade.id, one_line(theirs), mark))

        notes = list(self._roster.notes)
        if ids := [grade.id for grade in grades if grade.id not in students]:
            notes.append(sheet.note("no_row", ids=ids))
        teams = {grade.id: grade.team for grade in listed if grade.team}
        late = [x.id for x in listed if x.late_penalty and x.points is not None]
        data = book.write(changes, column)
        left = [sheet.note(code, ids=[*ids]) for code, ids in kept.items() if ids]
        steps = [*self._for_upload(listed, points), *book.steps(Marks(column, marks, teams, late))]
        overruled = {*kept["marks_kept"], *kept["excused_in_gradebook"]}
        return Filled(data, tuple(typed), tuple(replaced), left, notes, steps, overruled)

    def _cells(self, row: Row, grade: Grade, points: float, theirs: str) -> tuple[_Texts, str]:
        """The student's new cells, and the code of any note that says what was kept."""
        column, comments = self._column, self._comments
        mark, old, new = self._mark(grade, points), row[column], {}
        if grade.status == "held":
            return {}, ""
        if theirs.upper() in _EXCUSED:
            return {}, "" if grade.status == "excused" else "excused_in_gradebook"
        if mark is not None and (self._overwrite or not theirs):
            new[column] = mark
        elif self._book.is_mark(old, column) and not (mark and _same(old, mark)):
            return {}, "marks_kept" if mark else ""  # our comment would not fit the mark that stays
        if comments is None:
            return new, ""
        comment = row.typed(comments)
        if not comment or self._is_our_comment(comment, grade) or (mark and self._overwrite):
            return new | {comments: _comment(grade)}, ""
        return new, "comments_kept" if mark else ""

    def _persons_mark(self, text: str, id_: str) -> str:
        """What a cell holds, unless that is no mark or is one of ours."""
        if not self._book.is_mark(text, self._column):
            return ""
        ours = (self._mark(grade, points) for grade, points in self._written.get(id_, []))
        return "" if any(mark and _same(text, mark) for mark in ours) else text

    def _mark(self, grade: Grade, points: float) -> str | None:
        """As the column takes it, if there is one to give."""
        if grade.points is None:
            return self._book.excused if grade.status == "excused" else None
        mark, most = grade.points, self._out_of
        if most and points:  # a column out of 0 is for extra credit
            mark = most * (min(mark, points) if self._book.is_capped else mark) / points
        return self._sheet.format(mark)

    def _is_our_comment(self, text: str, grade: Grade) -> bool:
        grades = [grade, *(each for each, _ in self._written.get(grade.id, []))]
        return any(_gist(text) == _gist(_comment(each)) for each in grades)

    @cached_property
    def _written(self) -> dict[str, list[tuple[Grade, float]]]:
        """Each student's grades that earlier gradings put in this column, and their maximum."""
        return gathered(
            (grade.id, (grade, sheet.out_of))
            for sheet in map(stored_sheet, self._earlier)
            if sheet and sheet.column and _name_of(sheet.column) == _name_of(self.title)
            for grade in sheet.grades
            if grade.id not in sheet.typed  # a person's mark may equal ours by chance
        )

    def _for_upload(self, grades: Sequence[Grade], points: float) -> Iterator[Note]:
        book, out_of = self._book, self._out_of
        if out_of and points and out_of != points:
            yield Note.of("marks_scaled", out_of=out_of, points=points)
        if book.is_capped and (ids := [x.id for x in grades if (x.points or 0) > points]):
            yield Note.of("capped", ids=ids, platform=book.platform)
        excused = [grade.id for grade in grades if grade.status == "excused"]
        if excused and book.platform and not book.excused:
            yield Note.of("excuse_by_hand", ids=excused, platform=book.platform)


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
