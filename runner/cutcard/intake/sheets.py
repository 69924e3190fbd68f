"""CSV files as spreadsheets save them. One cell can be changed without touching another byte."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cutcard.core.encodings import decode
from cutcard.core.errors import ConfigError
from cutcard.core.text import one_line, size, suggest

_MOST_BYTES = 16 * 2**20
_MOST_TITLE_ROWS = 30


class Cell(NamedTuple):
    text: str
    start: int  # where it lies in the file's text, quotes included
    end: int


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[Cell]

    def __getitem__(self, column: int) -> str:
        return self.cells[column].text if column < len(self.cells) else ""

    @property
    def texts(self) -> list[str]:
        return [cell.text for cell in self.cells]


def plain_title(title: str) -> str:
    return re.sub(r"[\W_]+", "", title.casefold())


def bare_title(title: str) -> str:
    """Without the id, and the points, that Canvas and Blackboard add to an assignment's name."""
    return re.sub(r" \(\d+\)$|(?: \[[^\[]*\])? ?\| ?\d+$", "", title)


class Sheet:
    """`is_header` tells the row of titles from any rows above it."""

    def __init__(self, path: Path, is_header: Callable[[list[str]], bool]) -> None:
        self.path = path
        self._text, self._encoding = decode(_read(path))
        declared = re.match(r'\ufeff?"?sep=(.)"?\s*[\r\n]', self._text)
        start = declared.end() if declared else int(self._text.startswith("\ufeff"))

        # The right separator is the one that brings out a header, with the most columns.
        readings = []
        for separator in declared[1] if declared else ",;\t|":
            rows = [row for row in _split(self._text, start, separator) if any(row.texts)]
            tops = enumerate(rows[:_MOST_TITLE_ROWS])
            headers = [(-sum(map(bool, row.texts)), n) for n, row in tops if is_header(row.texts)]
            merit = min(headers, default=(0, 0))
            readings.append((merit, -len(rows[-1].cells) if rows else 0, separator, rows))
        (found, index), _, self.separator, rows = min(readings, key=lambda each: each[:2])
        if not rows:
            raise ConfigError(f"{path} is empty")
        self.header = rows[index] if found else None
        below = rows[index + 1 :] if found else rows
        self.rows = [row for row in below if not self.header or row.texts != self.header.texts]
        self.titles = self.header.texts if self.header else []
        for row in self.rows:
            if any(text.startswith('"') and text.count('"') == 1 for text in row.texts):
                raise self.error(row, "a quotation mark is not closed")
            if self.header and any(row.texts[len(self.titles) :]):
                raise self.error(
                    row,
                    f"the row has more cells than the header; a cell that holds "
                    f"{self.separator!r} needs quotation marks",
                )

    def error(self, row: Row | None, message: str) -> ConfigError:
        return ConfigError(f"{self.path}{f':{row.line}' if row else ''}: {one_line(message, 900)}")

    def column(self, title: str) -> int:
        """By its title, with or without what a platform adds in brackets after it."""
        bare = list(map(bare_title, self.titles))
        for titles in (self.titles, bare):
            found = [n for n, each in enumerate(titles) if plain_title(each) == plain_title(title)]
            if len(found) == 1:
                return found[0]
            if found:
                listed = ", ".join(self.titles[n] for n in found)
                raise self.error(self.header, f"several columns are called {title}: {listed}")
        advice = suggest(title, filter(None, self.titles))
        raise self.error(self.header, f"there is no column {title}; {advice}")

    def number(self, row: Row, column: int) -> float | None:
        """None for a blank. A comma is a decimal one: marks do not run to thousands."""
        text = row[column].replace("\u2212", "-")
        if text.lower() in ("", "-", "n/a"):
            return None
        if not re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d\d?)?", text):
            raise self.error(row, f"{text} in the column {self.titles[column]} is not a number")
        return float(text.replace(",", "."))

    def format(self, number: float) -> str:
        """As the sheet writes its own numbers."""
        marks = {
            m[1] for r in self.rows for t in r.texts if (m := re.fullmatch(r"\d+([.,])\d\d?", t))
        }
        comma = marks == {","} or (not marks and self.separator == ";")
        text = f"{number:.2f}".rstrip("0").rstrip(".")
        return text.replace(".", ",") if comma else text

    def filled(self, changes: Mapping[int, Mapping[int, str]]) -> bytes:
        """The file with new text in some cells, given by line and then by column."""
        pieces, at = [], 0
        for row in filter(None, [self.header, *self.rows]):
            width = len(row.cells)
            for column, text in sorted(changes.get(row.line, {}).items()):
                cell = row.cells[min(column, len(row.cells) - 1)]
                if self._text[cell.start : cell.start + 1] == '"' or re.search(
                    f'["{re.escape(self.separator)}]', text
                ):
                    text = '"' + text.replace('"', '""') + '"'
                if column < len(row.cells):
                    pieces += [self._text[at : cell.start], text]
                else:
                    pieces += [
                        self._text[at : cell.end],
                        self.separator * (column + 1 - width),
                        text,
                    ]
                    width = column + 1
                at = cell.end
        return "".join([*pieces, self._text[at:]]).encode(self._encoding, errors="replace")


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(_MOST_BYTES + 1)
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ConfigError(f"{path} is a spreadsheet's own format; save it as CSV")
    if len(data) > _MOST_BYTES:
        raise ConfigError(f"{path} is larger than the limit of {size(_MOST_BYTES)}")
    return data


def _split(text: str, at: int, separator: str) -> list[Row]:
    """`csv` would do, but it does not say where a cell lies."""
    mark = re.escape(separator)
    pattern = re.compile(rf'( *"((?:[^"]|"")*+)" *|[^{mark}\r\n]*)({mark}|\r*\n|\r|\Z)')
    rows, line = [Row(text.count("\n", 0, at) + 1, [])], text.count("\n", 0, at) + 1
    for found in pattern.finditer(text, at):
        raw = found[1] if found[2] is None else found[2].replace('""', '"')
        # ="007" and '007 are how people keep a spreadsheet from eating the zeros.
        plain = re.sub(r"""^="(.*)"$|^'(?=\d)""", r"\1", raw.strip(" \t\xa0\u200b\ufeff\0\x1a"))
        rows[-1].cells.append(Cell(unicodedata.normalize("NFKC", plain), *found.span(1)))
        line += found[1].count("\n") + (found[3] != separator)
        if found[3] != separator:
            rows.append(Row(line, []))
    return rows
