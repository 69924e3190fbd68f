"""What a gradebook's columns mean. Platforms' subclasses say how theirs differ from a plain one."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping

from cutcard.core.notes import Note
from cutcard.course.names import plain_title
from cutcard.course.roster import Roster
from cutcard.course.sheets import Changes

_GRADE_TITLES = ("grade", "mark", "points", "score", "bewertung", "note", "calificación", "nota")
_NUMBER = re.compile(r"\d+([.,]\d+)?([eE]\+?\d\d?)?")

Marks = Mapping[str, str]  # what the filled column holds for each student


class Book:
    platform = ""
    excused: str | None = None  # what its import takes for an excused student
    is_capped = False  # its import skips a mark above the maximum
    states_maximum = False
    is_for_one_assignment = False

    def __init__(self, roster: Roster) -> None:
        self.roster, self.sheet = roster, roster.sheet

    @classmethod
    def recognises(cls, roster: Roster) -> bool:
        return True

    def check(self, title: str | None) -> None:
        """Refuse a sheet, or a column asked for, whose marks the import would not take."""

    def assignments(self, league: str) -> list[int]:
        """The columns that hold an assignment's marks."""
        titles = (*_GRADE_TITLES, plain_title(league))
        return [n for n, title in enumerate(self.roster.titles) if title in titles]

    def new_title(self, title: str, points: float) -> str:
        """For a column that is added."""
        return title

    def maximum(self, column: int) -> float | None:
        rows = [row for row in self.sheet.rows if "pointspossible" in map(plain_title, row.texts)]
        return the_number(row[column] for row in rows)

    def comments(self, column: int) -> int | None:
        """The column for comments on the marks in `column`, which takes HTML."""
        return None

    def write(self, changes: Changes, column: int) -> bytes:
        return self.sheet.filled(changes)

    def cautions(
        self, column: int, marks: Marks, teams: Mapping[str, str], penalised: Collection[str]
    ) -> Iterator[Note]:
        """Warnings of marks that the import may not leave as they are."""
        yield from ()

    def instructions(self, column: int) -> Iterator[Note]:
        """What the teacher must know for any upload."""
        yield from ()


def the_number(texts: Iterable[str]) -> float | None:
    """The number among some texts, if there is just one."""
    numbers = {float(x.replace(",", ".")) for x in texts if _NUMBER.fullmatch(x)}
    return numbers.pop() if len(numbers) == 1 else None
