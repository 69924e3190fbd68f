"""A class's marks, in each format."""

from cutcard.core.text import count
from cutcard.grading.margins import FEWEST_DEALS
from cutcard.grading.mark import Grade
from cutcard.grading.marksheet import ClassSummary, DealsAdvice, Marksheet
from cutcard.publish.tables import Cell, as_csv, figure, layout
from cutcard.publish.templating import render_lines


def _cells(sheet: Marksheet, grade: Grade) -> list[Cell]:
    points: list[Cell] = [mark.points for mark in grade.criteria]
    points = points or [None] * len(sheet.criteria)
    override: Cell = grade.override.points if grade.override else None
    if grade.override and grade.override.add is not None:
        override = f"add {grade.override.add:g}"
    penalty = grade.late_penalty or None
    return [grade.id, grade.name, grade.status, *points, penalty, override, grade.points]


def in_words(advice: DealsAdvice | None) -> str:
    return render_lines("deals_advice.txt", **vars(advice), fewest=FEWEST_DEALS) if advice else ""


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
    cells = [[*map(figure, _cells(sheet, grade)), _margin(grade)] for grade in sheet.grades]
    if any(grade.team for grade in sheet.grades):
        titles.insert(2, "Team")
        for row, grade in zip(cells, sheet.grades, strict=True):
            row.insert(2, grade.team or "")
    table = layout(titles, cells, style, numeric=range(titles.index("Status") + 1, len(titles)))
    if style != "table":
        return table
    spread, advice = _spread(sheet.summary), in_words(sheet.deals_advice)
    return render_lines("marks.txt", sheet=sheet, table=table, spread=spread, advice=advice)


def _spread(summary: ClassSummary) -> str:
    titles = [count(summary.count, "mark"), "Mean", "Median", "Lowest", "Highest"]
    spreads = [*((each.name, each) for each in summary.criteria), ("Points", summary)]
    rows = [[name, *map(figure, (x.mean, x.median, x.low, x.high))] for name, x in spreads]
    return layout(titles, rows, "table", numeric=(1, 2, 3, 4))
