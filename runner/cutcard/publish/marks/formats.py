"""A class's marks, in each format."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

from cutcard.core.text import count, listing
from cutcard.grading.mark import Grade
from cutcard.grading.marksheet import Marksheet, outcome
from cutcard.grading.overview import ClassSummary, Spread
from cutcard.publish.tables import Cell, Column, as_csv, layout, section


def _cells(sheet: Marksheet, grade: Grade) -> list[Cell]:
    points: list[Cell] = [mark.points for mark in grade.criteria]
    return [
        grade.id,
        grade.name,
        grade.status,
        *(points or [None] * len(sheet.criteria)),
        grade.late_penalty or None,
        _override(grade),
        grade.points,
    ]


def _override(grade: Grade) -> Cell:
    if grade.override and grade.override.add is not None:
        return f"add {grade.override.add:g}"
    return grade.override.points if grade.override else None


def _show(cell: Cell) -> str:
    return f"{cell:g}" if isinstance(cell, float) else "" if cell is None else str(cell)


def _margin(grade: Grade) -> str:
    return f"{'up to ' if grade.too_few_deals else ''}{_show(grade.margin)}"


def render(sheet: Marksheet, style: str) -> str:
    if style == "json":
        return sheet.to_json()
    if style == "csv":
        header = ["id", "name", "status", *sheet.criteria, "late_penalty", "override", "points"]
        rows = [
            [*_cells(sheet, g), g.late, g.explanation, "; ".join(g.flags), g.team, g.margin]
            for g in sheet.grades
        ]
        return as_csv([*header, "late", "explanation", "flags", "team", "margin"], rows)
    titles = ["Id", "Name", "Status", *sheet.criteria, "Late", "Override", "Points", "Margin"]
    columns = [Column(title, numeric=index > 2) for index, title in enumerate(titles)]
    cells = [[*map(_show, _cells(sheet, grade)), _margin(grade)] for grade in sheet.grades]
    if any(grade.team for grade in sheet.grades):
        columns.insert(2, Column("Team"))
        for row, grade in zip(cells, sheet.grades, strict=True):
            row.insert(2, grade.team or "")
    table = layout(columns, cells, style)
    if style != "table":
        return table
    title = f"{sheet.name}: marks out of {sheet.out_of:g}"
    return "\n".join([title, *_before_table(sheet), "", table, *_after_table(sheet)])


def _before_table(sheet: Marksheet) -> Iterator[str]:
    for each in sheet.causes:
        yield from ["", f"{each.headline}:", f"  {listing(each.ids)}"]
        yield from [f"  For example, {each.ids[0]}:", textwrap.indent(each.example, "    ")]
    urgent = [f"{grade.id}: {flag}" for grade in sheet.everyone for flag in grade.urgent]
    strangers = [
        f"{g.id}: handed in, but not on the roster ({_show(outcome(g))})" for g in sheet.unmatched
    ]
    yield from section("Needs your attention", urgent + strangers)
    replaced = [f"{each.id}: {each.before} -> {each.after}" for each in sheet.replaced]
    yield from section("Different marks that the gradebook already held", replaced)


def _after_table(sheet: Marksheet) -> Iterator[str]:
    grades = sheet.everyone
    yield from _summary(sheet.summary)
    yield from section("Margins", sheet.deals_advice.sentences if sheet.deals_advice else ())
    yield from section("Explained", [f"{g.id}: {g.explanation}" for g in grades if g.explanation])
    others = [(g.id, f) for g in grades for f in g.flags if f not in g.urgent + g.close_calls]
    yield from section("Worth a look", [f"{id_}: {flag}" for id_, flag in others])
    yield from section("Close calls", _close_calls(sheet))
    moved = [f"{c.id}: {_show(c.before)} -> {_show(c.after)}" for c in sheet.changes or ()]
    yield from section("Changed since the last grading", moved)
    if sheet.changes == ():
        yield from ["", "No mark has changed since the last grading."]


def _summary(summary: ClassSummary) -> list[str]:
    def row(name: str, spread: Spread) -> list[str]:
        return [name, *map(_show, (spread.mean, spread.median, spread.low, spread.high))]

    if summary.count < 2:
        return []
    columns = [Column(title, numeric=True) for title in ("Mean", "Median", "Lowest", "Highest")]
    rows = [*(row(each.name, each) for each in summary.criteria), row("Points", summary)]
    return ["", layout([Column(count(summary.count, "mark")), *columns], rows, "table")]


def _close_calls(sheet: Marksheet) -> Iterator[str]:
    """A line for each criterion, with the most doubtful first. grades.csv has each student's."""
    for index, name in enumerate(sheet.criteria):
        marks = {grade.id: grade.criteria[index] for grade in sheet.everyone if grade.criteria}
        close = [(id_, mark.margin) for id_, mark in marks.items() if mark.borderline]
        if close:
            close.sort(key=lambda each: -each[1])
            listed = listing((f"{id_} ({points:g})" for id_, points in close), 10)
            yield f"{name}, with the points in doubt: {listed}"
