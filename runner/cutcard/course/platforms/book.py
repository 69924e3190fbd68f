"""What a gradebook's columns mean. Platforms' subclasses say how theirs differ from a plain one."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from cutcard.core.text import Note
from cutcard.course.names import plain_title
from cutcard.course.roster import TITLES, Roster
from cutcard.course.sheets import Changes, Row

_NO_MARK = re.compile(r"-?|(needs grading|needs marking|in progress)\D*", re.IGNORECASE)
_NUMBER = re.compile(r"\d+([.,]\d+)?([eE]\+?\d\d?)?")
_THOUSANDS = re.compile(r"[., '](?=\d{3}[.,])")  # which a decimal mark further on makes certain


class Marks(NamedTuple):
    column: int
    cells: Mapping[str, str]  # what the filled column holds for each student
    teams: Mapping[str, str]
    penalised: list[str]  # for lateness


class Book:
    platform = ""
    excused: str | None = None  # what its import takes for an excused student
    is_capped = False  # its import skips a mark above the maximum
    is_for_one_assignment = False

    def __init__(self, roster: Roster) -> None:
        self.roster, self.sheet = roster, roster.sheet

    def check(self, title: str) -> None:
        """Refuse a column, old or new, whose marks the import would not take."""

    def assignments(self, league: str) -> list[int]:
        """The columns that hold an assignment's marks."""
        titles = (*TITLES["grades"], plain_title(league))
        return [n for n, title in enumerate(self.roster.titles) if title in titles]

    def is_for_any_name(self, column: int) -> bool:
        """A title such as Grade names no assignment, but marks under it may be another's."""
        is_free = not any(self.is_mark(x.rows[0][column], column) for x in self.roster.students)
        is_general = self.roster.titles[column] in TITLES["grades"]
        return self.is_for_one_assignment or (is_general and is_free)

    def is_mark(self, text: str, column: int) -> bool:
        """Whether somebody gave what a cell holds, which a platform may also use for a status."""
        return not _NO_MARK.fullmatch(text)

    def new_column(self, title: str, points: float) -> dict[int, dict[int, str]]:
        """The changes that add a column with no marks in it."""
        assert self.sheet.header
        column, most = len(self.sheet.titles), self.sheet.format(points)
        cells = {row.line: {column: most if has_maximums(row) else ""} for row in self.sheet.rows}
        return cells | {self.sheet.header.line: {column: title}}

    def maximum(self, column: int) -> float | None:
        return the_number(row[column] for row in self.sheet.rows if has_maximums(row))

    def comments(self, column: int) -> int | None:
        """The column for comments on the marks in `column`, which takes HTML."""
        return None

    def write(self, changes: Changes, column: int) -> bytes:
        """The upload. It must leave out any other marks that the import would take."""
        return self.sheet.filled(changes)

    def steps(self, marks: Marks) -> Iterator[Note]:
        """What only the teacher can do on the platform, for these marks to arrive as they are."""
        yield from ()


def has_maximums(row: Row) -> bool:
    return "pointspossible" in map(plain_title, row.texts)


def the_number(texts: Iterable[str]) -> float | None:
    """The number among some texts, if there is just one."""
    plain = (_THOUSANDS.sub("", text) for text in texts)
    numbers = {float(x.replace(",", ".")) for x in plain if _NUMBER.fullmatch(x)}
    return numbers.pop() if len(numbers) == 1 else None
