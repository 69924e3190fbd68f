"""Sheets as people save them. One cell of a CSV file can change without touching another byte."""

from __future__ import annotations

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from cutcard.core.errors import ConfigError
from cutcard.core.notes import Note
from cutcard.core.text import listing, one_line, size, suggest
from cutcard.programs.intake.files import Unreadable

from .names import plain_title
from .workbooks import is_workbook, read_workbook

_MOST_BYTES = 16 * 2**20
_MOST_TITLE_ROWS = 30
_FILLER = re.compile(r"[-=_\u2013\u2014]*|```\w*")  # an empty row, a rule, or a Markdown fence
_UTF8 = "utf-8-sig"  # Excel needs the byte-order mark
# What spreadsheets save on Windows and macOS. Rarer ones would only win by chance.
_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp932", "cp949", "gb18030", "big5", "cp874", "mac-roman"),
    *(f"cp{page}" for page in range(1250, 1259)),
]
# Full-width letters and digits, and spaces of all widths, as their plain selves.
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_PLAIN |= dict.fromkeys([0xA0, *range(0x2000, 0x200B), 0x202F, 0x3000], ord(" "))

Changes = Mapping[int, Mapping[int, str]]  # new text for some cells, by line and then by column
IsHeader = Callable[[list[str]], int]  # how many of the cells are titles that are looked for


class Cell(NamedTuple):
    text: str  # tidied, for use as an id, a title or a number
    typed: str
    raw: str  # as the file has it, quotes included


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[Cell]
    end: str  # its line break, as the file has it

    def __getitem__(self, column: int) -> str:
        return self.cells[column].text if column < len(self.cells) else ""

    def typed(self, column: int) -> str:
        return self.cells[column].typed if column < len(self.cells) else ""

    @cached_property
    def texts(self) -> list[str]:
        return [cell.text for cell in self.cells]


class _Reading(NamedTuple):
    """A file's text split at one separator, or one sheet of a workbook."""

    separator: str
    all_rows: list[Row]
    rows: list[Row]  # that say something
    header: int | None  # its place among them

    @classmethod
    def of(cls, separator: str, rows: list[Row], is_header: IsHeader) -> _Reading:
        filled = [row for row in rows if not _FILLER.fullmatch("".join(row.texts))]
        # A student's row may have a cell such as Student too, and a title above may have Name.
        likeness = {
            n: (telling, sum(not text.isdecimal() for text in row.texts if text))
            for n, row in enumerate(filled[:_MOST_TITLE_ROWS])
            if (telling := is_header(row.texts))
        }
        return cls(separator, rows, filled, max(likeness, key=likeness.__getitem__, default=None))

    @property
    def titles(self) -> list[str]:
        return [] if self.header is None else self.rows[self.header].texts

    @property
    def merit(self) -> tuple[int, int, int]:
        """The right separator is the one that brings out a header, with the most columns."""
        last = len(self.rows[-1].cells) if self.rows else 0
        return sum(map(bool, self.titles)), -(self.header or 0), last


def bare_title(title: str) -> str:
    """Without what Canvas, Blackboard and Brightspace add to an assignment's name."""
    return re.sub(r"(?i) \(\d+\)$|(?: \[[^\[]*\])? ?\| ?\d+$| Points Grade(?: <.*>)?$", "", title)


class Sheet:
    """`is_header` tells the row of titles from any rows above it.

    Of a workbook's several sheets, the one that has all the `wanted` titles is read.
    """

    def __init__(self, path: Path, is_header: IsHeader, wanted: Collection[str] = ()) -> None:
        self.path = path
        self.notes: list[Note] = []
        self._encoding, self._preamble = _UTF8, ""
        data = _read(path)
        if is_workbook(data):
            reading = self._read_workbook(data, is_header, wanted)
        else:
            reading = self._read_text(data, is_header)
        self.separator, self._all_rows, rows, index = reading
        if not rows:
            raise ConfigError(f"{path} is empty")
        self.header = None if index is None else rows[index]
        self.titles = reading.titles
        below = rows if index is None else rows[index + 1 :]
        self.rows = [row for row in below if row.texts != self.titles]
        for row in () if is_workbook(data) else self.rows:
            self._check_quotes(row)

    def _read_text(self, data: bytes, is_header: IsHeader) -> _Reading:
        text, self._encoding = decode(data)
        # Only Unicode's encodings can be told from the bytes. Any other is a guess.
        if not self._encoding.lower().startswith(("ascii", "utf")) or "\ufffd" in text:
            wording = (
                "{file} is not valid UTF-8, so its encoding is a guess: {encoding}. "
                "If names or comments look wrong, save it as CSV UTF-8"
            )
            self.notes.append(self.note("encoding_guessed", wording, encoding=self._encoding))
        declared = re.match(r'"?sep=(.)"?\s*[\r\n]', text)
        self._preamble = declared[0] if declared else ""
        readings = [
            _Reading.of(separator, _split(text, len(self._preamble), separator), is_header)
            for separator in (declared[1] if declared else ",;\t|")
        ]
        return max(readings, key=lambda reading: reading.merit)

    def _read_workbook(self, data: bytes, is_header: IsHeader, wanted: Collection[str]) -> _Reading:
        try:
            tabs = {name: _as_csv(rows, ",") for name, rows in read_workbook(data).items()}
        except Unreadable as error:
            raise ConfigError(f"{self.path} {error}") from None
        readings = {}
        for name, text in tabs.items():
            rows = [replace(row, line=number) for number, row in enumerate(_split(text, 0, ","), 1)]
            if (reading := _Reading.of(",", rows, is_header)).rows:
                readings[name] = reading
        titled = {name: each.titles for name, each in readings.items() if each.titles}
        sure = [name for name in titled if all(_columns(titled[name], title) for title in wanted)]
        meant = sure or list(titled) or list(readings)
        if len(meant) > 1:
            advice = "hide the others, or save the right one by itself"
            raise self.error(None, f"any of the sheets {listing(meant)} could be meant; {advice}")
        return readings[meant[0]] if meant else _Reading(",", [], [], None)

    def _check_quotes(self, row: Row) -> None:
        for cell in row.cells:
            if cell.raw.lstrip().startswith('"') and cell.raw.count('"') == 1:
                raise self.error(row, "a quotation mark is not closed")
        if self.header and any(row.texts[len(self.titles) :]):
            advice = f"a cell that holds {self.separator!r} needs quotation marks"
            raise self.error(row, f"the row has more cells than the header; {advice}")

    def error(self, row: Row | None, message: str) -> ConfigError:
        return ConfigError(f"{self.path}{f':{row.line}' if row else ''}: {one_line(message, 900)}")

    def header_error(self, message: str) -> ConfigError:
        return self.error(self.header, message)

    def note(self, code: str, wording: str, **facts: object) -> Note:
        return Note.of(code, wording, file=self.path.name, **facts)

    def columns(self, title: str) -> list[int]:
        """The columns with this title. Raises if there is none."""
        if found := _columns(self.titles, title):
            return found
        advice = suggest(title, filter(None, self.titles))
        raise self.header_error(f"there is no column {title}; {advice}")

    def column(self, title: str) -> int:
        found = self.columns(title)
        if len(found) > 1:
            listed = ", ".join(self.titles[n] for n in found)
            raise self.header_error(f"several columns are called {title}: {listed}")
        return found[0]

    def number(self, row: Row, column: int) -> float | None:
        """None if the cell is blank. A comma is a decimal point, as marks are small."""
        text = row[column].replace("\u2212", "-")
        if text.lower() in ("", "-", "\u2013", "\u2014", "n/a"):
            return None
        if fraction := re.fullmatch(r"(\d*) ?([\xbc-\xbe])", text):
            return float(fraction[1] or 0) + unicodedata.numeric(fraction[2])
        if not re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d\d?)?", text):
            problem = "is not a number"
            if text.startswith("="):
                problem = "is a formula without its result; open and save the file in a spreadsheet"
            raise self.error(row, f"{text} in the column {self.titles[column]} {problem}")
        return float(text.replace(",", "."))

    def format(self, number: float) -> str:
        """As the sheet writes its own numbers."""
        return f"{number:.2f}".rstrip("0").rstrip(".").replace(".", self._decimal_mark)

    @cached_property
    def _decimal_mark(self) -> str:
        found = (re.fullmatch(r"\d+([.,])\d\d?", text) for row in self.rows for text in row.texts)
        marks = {each[1] for each in found if each}
        return "," if marks == {","} or (not marks and self.separator == ";") else "."

    def filled(self, changes: Changes, only: Collection[int] = ()) -> bytes:
        """The file with those changes, as CSV. With `only`, it has no other columns."""
        lines = [self._preamble]
        for row in self._all_rows:
            cells = [cell.raw for cell in row.cells]
            for column, text in changes.get(row.line, {}).items():
                is_quoted = row.cells[min(column, len(row.cells) - 1)].raw.startswith('"')
                if is_quoted or '"' in text or self.separator in text:
                    text = '"' + text.replace('"', '""') + '"'
                cells += [""] * (column + 1 - len(cells))
                cells[column] = text
            kept = (text for n, text in enumerate(cells) if n in only or not only)
            lines.append(self.separator.join(kept) + row.end)
        return self._encoded("".join(lines))

    def rewritten(self, rows: Iterable[Sequence[str]]) -> bytes:
        """Other rows, saved as this sheet is."""
        return self._encoded(_as_csv(rows, self.separator))

    def _encoded(self, text: str) -> bytes:
        try:
            return text.encode("utf-8" if self._encoding == "ascii" else self._encoding)
        except UnicodeEncodeError:  # a comment has letters that the file's encoding lacks
            return text.encode(_UTF8)


def _columns(titles: list[str], title: str) -> list[int]:
    """The columns with this title. Failing that, allow for case, then for a platform's suffix."""
    plain = plain_title(title)
    return (
        [n for n, each in enumerate(titles) if each == title]
        or [n for n, each in enumerate(titles) if plain_title(each) == plain]
        or [n for n, each in enumerate(titles) if plain_title(bare_title(each)) == plain]
    )


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > _MOST_BYTES:
        raise ConfigError(f"{path} is larger than the limit of {size(_MOST_BYTES)}")
    return data


def decode(data: bytes) -> tuple[str, str]:
    """The text of a teacher's file, and the encoding that gave it."""
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    encoding = found["encoding"] or "utf-8"  # it has none for text with control codes
    return data.decode(encoding, errors="replace"), encoding


def _as_csv(rows: Iterable[Sequence[str]], separator: str) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


@lru_cache(4)  # for each separator, since one file is often the roster and the gradebook
def _split(text: str, at: int, separator: str) -> list[Row]:
    """`csv` would do, but it does not keep a cell's quotes and spaces."""
    mark = re.escape(separator)
    pattern = re.compile(rf'( *"((?:[^"]|"")*+)" *|[^{mark}\r\n]*)({mark}|\r*\n|\r|\Z)')
    rows, cells, line = [], [], text.count("\n", 0, at) + 1
    for raw, quoted, end in (found.groups() for found in pattern.finditer(text, at)):
        typed = raw if quoted is None else quoted.replace('""', '"')
        typed = typed.strip(" \t\r\n\xa0\u200b\ufeff\0\x1a")
        cells.append(Cell(_tidied(typed), typed, raw))
        if end != separator:
            rows.append(Row(line, cells, end))
            cells, line = [], line + 1 + sum(cell.raw.count("\n") for cell in cells)
    return rows


def _tidied(text: str) -> str:
    if text.startswith(("=", "'")):  # ="007" and '007 keep a spreadsheet from eating the zeros
        text = re.sub(r"""^="(.*)"$|^'(?=\d)""", r"\1", text)
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(_PLAIN).strip()
