"""A class's marks, in each format."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from cutcard.report.tables import Cell, Column, as_csv, layout
from cutcard.rubric.rubric import Override

from .marks import CriterionMark, Grade


@dataclass(frozen=True)
class Change:
    id: str
    before: float | str  # points, or else the status
    after: float | str


@dataclass(frozen=True)
class Marksheet:
    name: str
    out_of: float
    criteria: tuple[str, ...]
    grades: tuple[Grade, ...]
    unmatched: tuple[Grade, ...]
    changes: tuple[Change, ...] | None  # None the first time
    warnings: tuple[str, ...]
    column: str | None  # of the gradebook

    def to_json(self) -> str:
        return json.dumps({"version": 1} | dataclasses.asdict(self), indent=1)


def load_grades(text: str) -> dict[str, Grade]:
    def load(fields: Any) -> Grade:
        fields["criteria"] = tuple(CriterionMark(**each) for each in fields["criteria"])
        fields["override"] = fields["override"] and Override(**fields["override"])
        return Grade(**fields | {"flags": tuple(fields["flags"])})

    stored = json.loads(text)
    return {each["id"]: load(each) for each in [*stored["grades"], *stored["unmatched"]]}


def changes(before: dict[str, Grade], after: dict[str, Grade]) -> tuple[Change, ...]:
    def shown(grade: Grade | None) -> float | str:
        if grade is None:
            return "not listed"
        return grade.status if grade.points is None else grade.points

    pairs = [Change(id_, shown(before.get(id_)), shown(after.get(id_))) for id_ in after | before]
    return tuple(each for each in pairs if each.before != each.after)


def _cells(sheet: Marksheet, grade: Grade) -> list[Cell]:
    points: list[Cell] = [mark.points for mark in grade.criteria]
    return [
        grade.id,
        grade.name,
        grade.status,
        *(points or [None] * len(sheet.criteria)),
        grade.late_penalty or None,
        grade.override.points if grade.override else None,
        grade.points,
    ]


def _show(cell: Cell) -> str:
    return f"{cell:g}" if isinstance(cell, float) else "" if cell is None else str(cell)


def render(sheet: Marksheet, style: str) -> str:
    if style == "json":
        return sheet.to_json()
    if style == "csv":
        header = ["id", "name", "status", *sheet.criteria, "late_penalty", "override", "points"]
        rows = [
            [*_cells(sheet, g), g.late, g.explanation, "; ".join(g.flags)] for g in sheet.grades
        ]
        return as_csv([*header, "late", "explanation", "flags"], rows)
    titles = ["Id", "Name", "Status", *sheet.criteria, "Late", "Override", "Points"]
    columns = [Column(title, numeric=index > 2) for index, title in enumerate(titles)]
    table = layout(columns, [[*map(_show, _cells(sheet, g))] for g in sheet.grades], style)
    if style != "table":
        return table
    return "\n".join([f"{sheet.name}: marks out of {sheet.out_of:g}", "", table, *_notes(sheet)])


def _notes(sheet: Marksheet) -> Iterator[str]:
    grades = sheet.grades + sheet.unmatched
    sections = {
        "Explained": [f"{g.id}: {g.explanation}" for g in grades if g.explanation],
        "Worth a look": [f"{g.id}: {flag}" for g in grades for flag in g.flags],
        "Handed in, but not on the roster": [
            f"{g.id}: {g.status if g.points is None else _show(g.points)}" for g in sheet.unmatched
        ],
        "Changed since the last grading": [
            f"{each.id}: {_show(each.before)} -> {_show(each.after)}"
            for each in sheet.changes or ()
        ],
    }
    for title, lines in sections.items():
        if lines:
            yield from ["", f"{title}:", *(f"  {line}" for line in lines)]
    if sheet.changes == ():
        yield from ["", "No mark has changed since the last grading."]
