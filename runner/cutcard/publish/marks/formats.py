"""A class's marks, in each format."""

from cutcard.core.text import count
from cutcard.grading.mark import Grade
from cutcard.grading.marksheet import ClassSummary, Marksheet, Spread
from cutcard.publish.tables import Cell, Column, as_csv, figure, layout
from cutcard.publish.templating import render_lines


def _cells(sheet: Marksheet, grade: Grade) -> list[Cell]:
    points: list[Cell] = [mark.points for mark in grade.criteria]
    points = points or [None] * len(sheet.criteria)
    override: Cell = grade.override.points if grade.override else None
    if grade.override and grade.override.add is not None:
        override = f"add {grade.override.add:g}"
    penalty = grade.late_penalty or None
    return [grade.id, grade.name, grade.status, *points, penalty, override, grade.points]


def _margin(grade: Grade) -> str:
    return f"{'up to ' if grade.too_few_deals else ''}{figure(grade.margin)}"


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
    cells = [[*map(figure, _cells(sheet, grade)), _margin(grade)] for grade in sheet.grades]
    if any(grade.team for grade in sheet.grades):
        columns.insert(2, Column("Team"))
        for row, grade in zip(cells, sheet.grades, strict=True):
            row.insert(2, grade.team or "")
    table = layout(columns, cells, style)
    if style != "table":
        return table
    return render_lines("marks.txt", sheet=sheet, table=table, spread=_spread(sheet.summary))


def _spread(summary: ClassSummary) -> str:
    columns = [Column(title, numeric=True) for title in ("Mean", "Median", "Lowest", "Highest")]
    spreads: list[tuple[str, Spread]] = [(each.name, each) for each in summary.criteria]
    spreads.append(("Points", summary))
    rows = [[name, *map(figure, (x.mean, x.median, x.low, x.high))] for name, x in spreads]
    return layout([Column(count(summary.count, "mark")), *columns], rows, "table")
