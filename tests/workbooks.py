"""Excel workbooks for the tests of sheets."""

import csv
import io
import re

import openpyxl


def rows_of(text):
    """CSV as a spreadsheet opens it, with numbers as numbers."""

    def value(cell):
        return float(cell) if re.fullmatch(r"\d+(\.\d+)?", cell) else cell or None

    return [list(map(value, row)) for row in csv.reader(io.StringIO(text))]


def workbook(change=lambda book: None, **tabs):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in tabs.items():
        tab = book.create_sheet(name)
        for row in rows:
            tab.append(row)
    change(book)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()
