"""Find the students in a sheet, and match them with ids that may be spelled differently."""

from __future__ import annotations

import contextlib
import itertools
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from cutcard.core.errors import ConfigError
from cutcard.core.text import one_line

from .sheets import Row, Sheet, plain_title

# In order of preference: those of the course platforms come first.
ID_TITLES = """
    id identifier username orgdefinedid sid studentid sisuserid sisloginid idnumber userid
    studentnumber studentno number netid login user email emailaddress identifiant identificador
    identificativo canvasuserid loginid
""".split()  # noqa: SIM905
NAME_TITLES = ("student", "fullname", "name", "studentname", "vollständigername", "nomcomplet")
_NOT_STUDENTS = re.compile(
    r"points possible|manual posting|muted|read only|total|average|mean", re.I
)
_PARTICIPANT = re.compile(r"(\D{3,}?)\s*(\d+)")  # Moodle's "Participant 12", in any language
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)

_Way = TypeVar("_Way")


@dataclass(frozen=True)
class Student:
    id: str  # as the sheet has it, without Moodle's prefix
    known_as: str | None  # the id that it matches
    name: str
    rows: tuple[Row, ...]
    other_ids: tuple[str, ...] = ()  # from the sheet's other columns of ids

    @property
    def key(self) -> str:
        """The id that it is marked under."""
        return self.known_as or self.id


def loose(id_: str) -> str:
    """An id without what spreadsheets change: letter case, leading zeros, a decimal point."""
    text = id_.strip().casefold().removeprefix("#")  # Brightspace starts each id with one
    number = re.fullmatch(r"(\d+|\d{1,3}(?:[,. \xa0\u202f']\d{3})+)(?:[.,]0{1,2})?", text)
    return (re.sub(r"\D", "", number[1]).lstrip("0") or "0") if number else text


def as_typed(text: str) -> str:
    """An id or a team's name, without the decimal point that a spreadsheet gave it."""
    return re.sub(r"^(\d+)[.,]00?$", r"\1", one_line(text, 100))


def words_of(name: str) -> list[str]:
    """A name's words, without letter case, accents or punctuation."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    return re.findall(r"[^\W_]+", "".join(x for x in letters if not unicodedata.combining(x)))


def named(text: str, names: Mapping[str, str]) -> list[str]:
    """The ids whose name is `text` in any order, or else has all of its words."""
    wanted = words_of(text)
    words = {id_: words_of(name) for id_, name in names.items() if wanted and name}
    joined = {"".join(order) for order in itertools.permutations(wanted[:5])}  # as Canvas has it
    exact = [id_ for id_, own in words.items() if "".join(own) in joined]
    return exact or [id_ for id_, own in words.items() if set(wanted) <= set(own)]


def likeliest(hits: Mapping[tuple[int, _Way], int], titled: Collection[int]) -> tuple[int, _Way]:
    """The column, and the way to read it, that finds the most students.

    One that is titled as ids counts double, since row numbers or marks may match ids by chance.
    """
    return max(hits, key=lambda choice: hits[choice] * (2 if choice[0] in titled else 1))


class Matcher:
    def __init__(self, ids: Iterable[str]) -> None:
        self._loosely: dict[str, list[str]] = {}
        for id_ in ids:
            self._loosely.setdefault(loose(id_), []).append(id_)

    def candidates(self, id_: str) -> list[str]:
        near = self._loosely.get(loose(id_), [])
        return [id_] if id_ in near else near


class Roster:
    """`ids` are the students known from elsewhere. They show which column holds the ids."""

    def __init__(self, path: Path, ids: Collection[str], titles: Collection[str] = ()) -> None:
        telling = {*ID_TITLES, *NAME_TITLES, *map(plain_title, titles)}
        sheet = Sheet(path, lambda row: len(telling.intersection(map(plain_title, row))), titles)
        self._matcher = Matcher(ids)
        if not sheet.header and len(sheet.rows) > 1 and not self._looks_like_data(sheet.rows[0]):
            first = sheet.rows[0].texts  # titles in a language that we do not know
            sheet = Sheet(path, lambda row: row == first)
        self.sheet, self.warnings = sheet, list(sheet.warnings)
        self.titles = [plain_title(title) for title in sheet.titles]

        self._id_columns = [self.titles.index(each) for each in ID_TITLES if each in self.titles]
        names = [self.titles.index(title) for title in NAME_TITLES if title in self.titles]
        columns = [*self._id_columns, *names]
        hits = {
            (column, prefix): self._hits(column, prefix)
            for column in [*columns, 0]
            for prefix in ("", self._prefix(column))
        }
        self.column, self.prefix = likeliest(hits, self._id_columns)
        if not self._hits(self.column, self.prefix):
            self.prefix = self._prefix(self.column) if "identifier" in self.titles else ""
        self.students = self._students()
        self.warnings += self._rival_columns()

    def _rival_columns(self) -> Iterator[str]:
        """Warn of another column that could hold the ids, such as one that numbers the rows."""
        sheet, ids = self.sheet, {loose(each.id) for each in self.students if each.known_as}
        for column in set(self._id_columns) - {self.column}:
            pairs = [(loose(each.id), loose(each.rows[0][column])) for each in self.students]
            if 2 * sum(own != other and other in ids for own, other in pairs) > len(ids):
                titles = f"{sheet.titles[self.column]}, but {sheet.titles[column]}"
                yield (
                    f"{sheet.path.name}: the ids are taken from the column {titles} has the same "
                    "ones on other rows; delete the column that is not the students' ids"
                )

    def _looks_like_data(self, row: Row) -> bool:
        return bool(self._matcher.candidates(row[0]) or re.search(r"\d", row[0]))

    def _prefix(self, column: int) -> str:
        texts = [row[column] for row in self.sheet.rows if row[column]]
        found = [_PARTICIPANT.fullmatch(x) for x in texts if not _NOT_STUDENTS.fullmatch(x)]
        prefixes = {each[1].casefold() if each else "" for each in found}
        return prefixes.pop() if len(prefixes) == 1 else ""

    def _hits(self, column: int, prefix: str) -> int:
        ids = {row[column][len(prefix) :].strip() for row in self.sheet.rows}
        return sum(bool(self._matcher.candidates(id_)) for id_ in ids)

    def _name(self, row: Row) -> str:
        for titles in [*([title] for title in NAME_TITLES), ["firstname", "lastname"]]:
            if all(title in self.titles for title in titles):
                return one_line(" ".join(row[self.titles.index(title)] for title in titles))
        return ""

    def cell(self, student: Student, *titles: str) -> str | None:
        """In the first column that has one of these plain titles. None if there is none."""
        columns = [self.titles.index(title) for title in titles if title in self.titles]
        return student.rows[0][columns[0]] if columns else None

    def _by_email(self, row: Row) -> list[str]:
        """Gradescope knows a student who has no sid by email."""
        emails = [text for text in row.texts if "@" in text]
        return [id_ for text in emails for id_ in self._matcher.candidates(text)][:1]

    def _students(self) -> list[Student]:
        students: dict[str, Student] = {}
        for row in self.sheet.rows:
            id_ = as_typed(row[self.column][len(self.prefix) :].removeprefix("#"))
            name = self._name(row)
            known = self._matcher.candidates(id_) or self._by_email(row)
            id_ = id_ or "".join(known[:1])
            # A student may well be called Mean, but a row called Total may have a sum for an id.
            is_named = id_ and name.casefold() != "total"
            labels = [row[self.column]] if is_named else row.texts
            if not known and any(_NOT_STUDENTS.fullmatch(text.strip("():")) for text in labels):
                continue
            if not id_:
                self.warnings.append(str(self.sheet.error(row, f"{name or 'the row'} has no id")))
                continue
            if len(known) > 1:
                raise self.sheet.error(row, f"the id {id_} could be {' or '.join(known)}")
            if not known and _ROUNDED.fullmatch(id_):
                advice = "export it again, and do not save it from a spreadsheet"
                raise self.sheet.error(row, f"the id {id_} has been rounded to a number; {advice}")
            others = [row[n].removeprefix("#") for n in self._id_columns if n != self.column]
            student = Student(
                id_, known[0] if known else None, name, (row,), (*filter(None, others),)
            )
            if first := students.get(student.key):
                if first.name.casefold() != name.casefold() or (first.id != id_ and not name):
                    raise self.sheet.error(row, f"the id {id_} is on line {first.rows[0].line} too")
                student = replace(first, rows=(*first.rows, row))
            students[student.key] = student
        if not students:
            raise ConfigError(f"{self.sheet.path} lists no students")
        return list(students.values())

    def check_matches(self, ids: Collection[str]) -> None:
        """No match at all means the wrong file or the wrong kind of id, not a lazy class."""
        if len(ids) > 1 and not any(student.known_as for student in self.students):
            raise self.sheet.error(
                self.sheet.header,
                f"none of its ids (such as {self.students[0].id}) is that of a submission "
                f"(such as {next(iter(ids))}); title the right column `id`",
            )


def listed_in(sheets: Iterable[Path], ids: Collection[str]) -> set[str]:
    """Those of the ids that are students' in any of the sheets."""
    found: set[str] = set()
    for path in sheets:
        with contextlib.suppress(ConfigError):  # it is reported when the sheet is put to use
            found |= {each.known_as for each in Roster(path, ids).students if each.known_as}
    return found
