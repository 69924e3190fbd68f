"""Find the students in a sheet, and look them up by id or by name."""

import contextlib
import json
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

from cutcard.core.text import ConfigError, one_line, worded

from .names import Index, as_typed, in_any_order, index_of_ids, index_of_words, loose, plain_title
from .sheets import Row, Sheet

# The plain titles of each kind of column, in order of preference: the platforms' own come first.
TITLES: dict[str, list[str]] = json.loads(Path(__file__).with_name("titles.json").read_bytes())
BLACKBOARD_COLUMN = re.compile(r".*\| ?\d+")
_NOT_STUDENTS = re.compile(r"(?i)points possible|manual posting|muted|read only|total|average|mean")
_PARTICIPANT = re.compile(r"(\D{3,}?)\s*(\d+)")  # Moodle's "Participant 12", in any language
_ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.IGNORECASE)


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


def columns_of(kind: str, plain_titles: list[str]) -> list[int]:
    return [plain_titles.index(title) for title in TITLES[kind] if title in plain_titles]


def likeliest(hits: Mapping[tuple[int, Any], int], titled: Collection[int]) -> tuple[int, Any]:
    """The column, and the way to read it, that finds the most students.

    One that is titled as ids counts double, since row numbers or marks may match ids by chance.
    """
    return max(hits, key=lambda choice: hits[choice] * (2 if choice[0] in titled else 1))


class Roster:
    """`ids` are the students known from elsewhere. They show which column holds the ids."""

    def __init__(self, path: Path, ids: Collection[str], titles: Collection[str] = ()) -> None:
        telling = {*TITLES["ids"], *TITLES["names"], *map(plain_title, titles)}
        sheet = Sheet(path, lambda row: len(telling.intersection(map(plain_title, row))), titles)
        self._known = index_of_ids(ids)
        if not sheet.header and len(sheet.rows) > 1:
            first = sheet.rows[0]  # may have titles in a language that we do not know
            if not (self._known.find(first[0]) or re.search(r"\d", first[0])):
                sheet = Sheet(path, lambda row: row == first.texts)
        self.sheet, self.notes = sheet, list(sheet.notes)
        self.titles = [plain_title(title) for title in sheet.titles]
        is_blackboards = any(map(BLACKBOARD_COLUMN.fullmatch, sheet.titles[3:]))
        if is_blackboards and telling.isdisjoint(self.titles[:3]):  # they are translated
            self.titles[:3] = ["lastname", "firstname", "username"]

        self._id_columns, names = columns_of("ids", self.titles), columns_of("names", self.titles)
        hits = {}
        for column in [*self._id_columns, *names, 0]:
            for prefix in ("", self._prefix(column)):
                cells = {row[column][len(prefix) :].strip() for row in sheet.rows}
                hits[column, prefix] = sum(bool(self._known.find(cell)) for cell in cells)
        self.column, self.prefix = likeliest(hits, self._id_columns)
        if not hits[self.column, self.prefix]:
            self.prefix = self._prefix(self.column) if "identifier" in self.titles else ""
        self.students = self._students()
        self.by_key = {each.key: each for each in self.students}
        self._check_for_rivals()
        # Each gives students' keys. Any column of ids will do, such as the logins or the emails.
        ids_by_key = {x.key: (x.id, x.key, *x.other_ids) for x in self.students}
        self.with_id = Index(ids_by_key, loose).find
        self.named = Index({x.key: [x.name] for x in self.students}, in_any_order).find
        self._cells = Index({x.key: x.rows[0].texts for x in self.students}, loose)

    def _check_for_rivals(self) -> None:
        """Refuse another column that could hold the ids, such as one that numbers the rows."""
        sheet, ids = self.sheet, {loose(each.id) for each in self.students if each.known_as}
        for column in set(self._id_columns) - {self.column}:
            pairs = [(loose(each.id), loose(each.rows[0][column])) for each in self.students]
            if 2 * sum(own != other and other in ids for own, other in pairs) > len(ids):
                titles = {"ids": sheet.titles[self.column], "rival": sheet.titles[column]}
                raise sheet.header_error(worded("rival_column", **titles))

    def _prefix(self, column: int) -> str:
        texts = [row[column] for row in self.sheet.rows if row[column]]
        found = [_PARTICIPANT.fullmatch(x) for x in texts if not _NOT_STUDENTS.fullmatch(x)]
        prefixes = {each[1].casefold() if each else "" for each in found}
        return prefixes.pop() if len(prefixes) == 1 else ""

    def _name(self, row: Row) -> str:
        for titles in [*([title] for title in TITLES["names"]), ["firstname", "lastname"]]:
            if all(title in self.titles for title in titles):
                return one_line(" ".join(row[self.titles.index(title)] for title in titles))
        return ""

    def column_titled(self, title: str) -> dict[str, str]:
        """Each student's cell under this plain title, if the sheet has it."""
        if title not in self.titles:
            return {}
        return {each.key: each.rows[0][self.titles.index(title)] for each in self.students}

    def _students(self) -> list[Student]:
        students: dict[str, Student] = {}
        for row in self.sheet.rows:
            id_ = as_typed(row[self.column][len(self.prefix) :].removeprefix("#"))
            name = self._name(row)
            # Gradescope knows a student who has no sid by email.
            by_email = (key for text in row.texts if "@" in text for key in self._known.find(text))
            known = self._known.find(id_) or list(by_email)[:1]
            id_ = id_ or "".join(known[:1])
            # A student may well be called Mean, but a row called Total may have a sum for an id.
            is_named = id_ and name.casefold() != "total"
            labels = [row[self.column]] if is_named else row.texts
            if not known and any(_NOT_STUDENTS.fullmatch(text.strip("():")) for text in labels):
                continue
            if not id_:
                wording = "{file}:{line}: " + ("{name}" if name else "the row") + " has no id"
                note = self.sheet.note("row_without_id", wording, line=row.line, name=name)
                self.notes.append(note)
                continue
            if len(known) > 1:
                raise self.sheet.error(row, f"the id {id_} could be {' or '.join(known)}")
            if not known and _ROUNDED.fullmatch(id_):
                raise self.sheet.error(row, worded("rounded_id", id=id_))
            others = [row[n].removeprefix("#") for n in self._id_columns if n != self.column]
            known_as = known[0] if known else None
            student = Student(id_, known_as, name, (row,), tuple(filter(None, others)))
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
        if len(ids) > 1 and self.by_key.keys().isdisjoint(ids):
            examples = {"listed": self.students[0].id, "submitted": next(iter(ids))}
            raise self.sheet.header_error(worded("no_id_matches", **examples))

    def refuse_names(self, known: Mapping[str, str], source: str, advice: str) -> NoReturn:
        """`known` has the other names that `source` gives to some of these students."""
        misnamed = [each for each in self.students if known.get(each.key)]
        rows = [worded("other_name", student=x, source=source, name=known[x.key]) for x in misnamed]
        more = f", and so on for {len(rows) - 5} more" if len(rows) > 5 else ""
        message = f"its names and ids disagree. On {'; on '.join(rows[:5])}{more}. {advice}"
        raise self.sheet.error(None, message)

    def find(self, text: str) -> list[str]:
        """By an id, a name, or failing those anything in the student's row."""
        return self.with_id(text) or self.named(text) or self._cells.find(text)

    def described(self, keys: Iterable[str]) -> list[str]:
        names = {key: self.by_key[key].name if key in self.by_key else "" for key in keys}
        return [f"{key} ({name})" if name else key for key, name in names.items()]

    @cached_property
    def words(self) -> Index:
        """Finds students by a word of their name, or by all of it run together."""
        return index_of_words({each.key: each.name for each in self.students})


def listed_in(sheets: Iterable[Path], ids: Collection[str]) -> set[str]:
    """Those of the ids that are students' in any of the sheets."""
    found: set[str] = set()
    for path in sheets:
        with contextlib.suppress(ConfigError):  # it is reported when the sheet is put to use
            found |= {each.known_as for each in Roster(path, ids).students if each.known_as}
    return found
