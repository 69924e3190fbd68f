"""The cells of an Excel workbook as text, read within fixed limits."""

import functools
import io
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from cutcard.core.text import one_line, size
from cutcard.programs.intake.files import Unreadable

from .grouping import gathered

MOST_UNPACKED_BYTES = 32 * 2**20
MOST_CELLS = 500_000  # counting the empty ones that lie before others
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_TOO_MANY = f"has more than the limit of {MOST_CELLS:,} cells"
_SAVE_AS = "save it as .xlsx or as CSV UTF-8"


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLE))


@functools.lru_cache(4)  # one file often serves as both the roster and the gradebook
def read_workbook(data: bytes) -> dict[str, list[list[str]]]:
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

    book: Any = openpyxl.load_workbook(
        io.BytesIO(data), read_only=True, data_only=values, keep_links=False
    )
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
