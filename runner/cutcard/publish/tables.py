"""Rows of cells in each text format. Text stays text: it never becomes markup or a formula."""

import csv
import io
import re
from collections.abc import Container, Sequence

from tabulate import tabulate

from cutcard.core.text import one_line

Cell = str | int | float | bool | None
Texts = Sequence[str]
# tabulate's own escaping leaves out the [ and * that LaTeX reads as part of the \\ above.
_LATEX = str.maketrans(
    {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {letter: f"{{{letter}}}" for letter in "[]*"}
    | {letter: f"\\{letter}" for letter in "&%$#_{}"}
)


def figure(cell: Cell) -> str:
    return f"{cell:g}" if isinstance(cell, float) else "" if cell is None else str(cell)


def layout(titles: Texts, rows: Sequence[Texts], style: str, numeric: Container[int] = ()) -> str:
    """`style` is table, csv, markdown or latex. The `numeric` columns hold our own numbers."""
    if style == "csv":
        return as_csv(titles, rows)

    def cell(text: str, column: int) -> str:
        text = one_line(text, 300)
        if style == "markdown" and column not in numeric:
            return re.sub(r"([\\`*_\[\]<>|&~$!#@:])", r"\\\1", text)
        return text.translate(_LATEX) if style == "latex" else text

    header, *body = ([cell(text, n) for n, text in enumerate(row)] for row in (titles, *rows))
    form = {"table": "simple", "markdown": "pipe", "latex": "latex_raw"}[style]
    sides = ["right" if n in numeric else "left" for n in range(len(titles))] if rows else None
    # If it parsed numbers, the id 0012345 would lose its zeros.
    return tabulate(body, header, form, disable_numparse=True, colalign=sides)


def inert(text: str) -> str:
    """Text that a spreadsheet will not run, even if it splits cells at semicolons."""
    return re.sub(r"(^|;)(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])", r"\1'", one_line(text, 2000))


def as_csv(header: Sequence[str], rows: Sequence[Sequence[Cell]]) -> str:
    def cell(value: Cell) -> Cell:
        if isinstance(value, bool):
            return str(value).lower()
        return inert(value) if isinstance(value, str) else value

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([map(cell, row) for row in [header, *rows]])
    return text.getvalue().removesuffix("\n")
