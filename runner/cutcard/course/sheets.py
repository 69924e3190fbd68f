"""Sheets as people save them, as CSV files or Excel workbooks, read within fixed limits.

One cell of a CSV file can change without touching another byte.
"""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from cutcard.core.text import ConfigError, Note, listing, one_line, size, suggest, worded
from cutcard.programs.intake.files import Unreadable

from .grouping import gathered
from .names import plain_title

_MOST_BYTES = 16 * 2**20
MOST_UNPACKED_BYTES = 32 * 2**20
MOST_CELLS = 500_000  # counting the empty ones that lie before others
_MOST_TITLE_ROWS = 30
_FILLER = re.compile(r"[-=_\u2013\u2014]*|```\w*")  # an empty row, a rule, or a Markdown fence
_UTF8 = "utf-8-sig"  # Excel needs the byte-order mark
# What spreadsheets save on Windows and macOS. Rarer ones would only win by chance.
_ENCODINGS = Path(__file__).with_name("encodings.txt").read_text("utf-8").split()
# Full-width letters and digits, and spaces of all widths, as their plain selves.
_PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_PLAIN |= dict.fromkeys([0xA0, *range(0x2000, 0x200B), 0x202F, 0x3000], ord(" "))
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_TOO_MANY = f"has more than the limit of {MOST_CELLS:,} cells"
_SAVE_AS = "save it as .xlsx or as CSV UTF-8"

Changes = Mapping[int, Mapping[int, str]]  # new text for some cells, by line and then by column
IsHeader = Callable[[list[str]], int]  # how many of the cells are titles that are looked for


@dataclass(frozen=True)
class Row:
    line: int
    texts: list[str]  # tidied, for use as ids, titles or numbers
    untidied: list[str]
    raw: list[str]  # as the file has them, quotes included
    end: str  # its line break, as the file has it

    def __getitem__(self, column: int) -> str:
        return self.texts[column] if column < len(self.texts) else ""

    def typed(self, column: int) -> str:
        return self.untidied[column] if column < len(self.texts) else ""


class _Reading:
    """A file's text split at one separator, or one sheet of a workbook."""

    def __init__(self, separator: str, all_rows: list[Row], is_header: IsHeader) -> None:
        self.separator, self.all_rows = separator, all_rows
        rows = self.rows = [row for row in all_rows if not _FILLER.fullmatch("".join(row.texts))]
        # A student's row may have a cell such as Student too, and a title above may have Name.
        likeness = {}
        for n, row in enumerate(rows[:_MOST_TITLE_ROWS]):
            if telling := is_header(row.texts):
                likeness[n] = telling, sum(not text.isdecimal() for text in row.texts if text)
        self.header = max(likeness, key=likeness.__getitem__, default=None)  # its place in `rows`
        self.titles = [] if self.header is None else rows[self.header].texts
        # The right separator is the one that brings out a header, with the most columns.
        last = len(rows[-1].texts) if rows else 0
        self.merit = sum(map(bool, self.titles)), -(self.header or 0), last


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
        is_workbook = data.startswith((_ZIP, _OLE))
        if is_workbook:
            reading = self._read_workbook(data, is_header, wanted)
        else:
            reading = self._read_text(data, is_header)
        self.separator, self._all_rows = reading.separator, reading.all_rows
        rows, index, self.titles = reading.rows, reading.header, reading.titles
        if not rows:
            raise ConfigError(f"{path} is empty")
        self.header = None if index is None else rows[index]
        below = rows if index is None else rows[index + 1 :]
        self.rows = [row for row in below if row.texts != self.titles]
        for row in () if is_workbook else self.rows:
            if any(cell.lstrip().startswith('"') and cell.count('"') == 1 for cell in row.raw):
                raise self.error(row, "a quotation mark is not closed")
            if self.header and any(row.texts[len(self.titles) :]):
                raise self.error(row, worded("row_too_long", separator=self.separator))

    def _read_text(self, data: bytes, is_header: IsHeader) -> _Reading:
        text, self._encoding = decode(data)
        # Only Unicode's encodings can be told from the bytes. Any other is a guess.
        if not self._encoding.lower().startswith(("ascii", "utf")) or "\ufffd" in text:
            self.notes.append(self.note("encoding_guessed", encoding=self._encoding))
        declared = re.match(r'"?sep=(.)"?\s*[\r\n]', text)
        self._preamble = declared[0] if declared else ""
        choices = declared[1] if declared else ",;\t|"
        readings = [_Reading(x, _split(text, len(self._preamble), x), is_header) for x in choices]
        return max(readings, key=lambda reading: reading.merit)

    def _read_workbook(self, data: bytes, is_header: IsHeader, wanted: Collection[str]) -> _Reading:
        try:
            tabs = {name: _as_csv(rows, ",") for name, rows in _tabs_of(data).items()}
        except Unreadable as error:
            raise ConfigError(f"{self.path} {error}") from None
        readings = {}
        for name, text in tabs.items():
            rows = [replace(row, line=number) for number, row in enumerate(_split(text, 0, ","), 1)]
            if (reading := _Reading(",", rows, is_header)).rows:
                readings[name] = reading
        titled = {name: each.titles for name, each in readings.items() if each.titles}
        sure = [name for name in titled if all(_columns(titled[name], title) for title in wanted)]
        meant = sure or list(titled) or list(readings)
        if len(meant) > 1:
            raise self.error(None, worded("several_sheets", sheets=listing(meant)))
        return readings[meant[0]] if meant else _Reading(",", [], is_header)

    def error(self, row: Row | None, message: str) -> ConfigError:
        return ConfigError(f"{self.path}{f':{row.line}' if row else ''}: {one_line(message, 900)}")

    def header_error(self, message: str) -> ConfigError:
        return self.error(self.header, message)

    def note(self, code: str, wording: str = "", **facts: object) -> Note:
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
            problem = "bare_formula" if text.startswith("=") else "not_a_number"
            raise self.error(row, worded(problem, text=text, title=self.titles[column]))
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
            cells = list(row.raw)
            for column, text in changes.get(row.line, {}).items():
                is_quoted = row.raw[min(column, len(row.raw) - 1)].startswith('"')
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
    rows, cells, raws, line = [], [], [], text.count("\n", 0, at) + 1
    for raw, quoted, end in (found.groups() for found in pattern.finditer(text, at)):
        typed = raw if quoted is None else quoted.replace('""', '"')
        cells.append(typed.strip(" \t\r\n\xa0\u200b\ufeff\0\x1a"))
        raws.append(raw)
        if end != separator:
            rows.append(Row(line, list(map(_tidied, cells)), cells, raws, end))
            cells, raws, line = [], [], line + 1 + "".join(raws).count("\n")
    return rows


def _tidied(text: str) -> str:
    if text.startswith(("=", "'")):  # ="007" and '007 keep a spreadsheet from eating the zeros
        text = re.sub(r"""^="(.*)"$|^'(?=\d)""", r"\1", text)
    return text if text.isascii() else unicodedata.normalize("NFC", text).translate(_PLAIN).strip()


@lru_cache(4)  # one file often serves as both the roster and the gradebook
def _tabs_of(data: bytes) -> dict[str, list[list[str]]]:
    """Each visible sheet's rows, by name. An error's message is to follow the file's name."""
    if data.startswith(_OLE):
        if "EncryptedPackage".encode("utf-16-le") in data:
            raise Unreadable("is encrypted; save a copy without the password")
        raise Unreadable(f"is in Excel's old .xls format, or is encrypted; {_SAVE_AS}")
    try:
        members = zipfile.ZipFile(io.BytesIO(data)).infolist()
        if sum(each.file_size for each in members) > MOST_UNPACKED_BYTES:
            raise Unreadable(f"unpacks to more than the limit of {size(MOST_UNPACKED_BYTES)}")
        if not any(each.filename.endswith("workbook.xml") for each in members):
            raise Unreadable(f"is not an .xlsx workbook; {_SAVE_AS}")
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it skips
            pairs = zip(_rows(data, values=True), _rows(data, values=False), strict=True)
            texts = [(tab, list(map(_text, row, formulas))) for (tab, row), (_, formulas) in pairs]
        return {name: _as_a_table(rows) for name, rows in gathered(texts).items()}
    except Unreadable:
        raise
    except Exception as error:  # openpyxl raises many kinds on damaged input
        raise Unreadable(f"is a damaged workbook: {one_line(str(error))}") from None


def _as_a_table(rows: list[list[str]]) -> list[list[str]]:
    """Rows of one length, as an import wants them. Empty ones stay, to keep the rows' numbers."""
    width = max((n for row in rows for n, text in enumerate(row, 1) if text), default=0)
    if width * sum(map(any, rows)) > MOST_CELLS:
        raise Unreadable(_TOO_MANY)
    return [(row + [""] * width)[:width] if any(row) else [] for row in rows]


def _rows(data: bytes, values: bool) -> Iterator[tuple[str, tuple[Any, ...]]]:
    import openpyxl

    file = io.BytesIO(data)
    book: Any = openpyxl.load_workbook(file, read_only=True, data_only=values, keep_links=False)
    room = MOST_CELLS
    for tab in book.worksheets:
        tab.reset_dimensions()  # some programs state a size that leaves rows out
        for row in tab.iter_rows() if tab.sheet_state == "visible" else ():
            room -= len(row) or 1
            if room < 0:
                raise Unreadable(_TOO_MANY)
            yield tab.title, row


def _text(cell: Any, formula: Any) -> str:
    value = cell.value
    if value is None:
        # A script saves a formula without its result, which must not pass for an empty cell.
        return str(formula.value) if formula.data_type == "f" and cell.data_type != "str" else ""
    if type(value) in (int, float) and "%" in cell.number_format:
        return f"{100 * value:.15g}%"  # as it is shown: 85% is not 0.85 points
    return f"{value:.15G}" if isinstance(value, float) else str(value)
