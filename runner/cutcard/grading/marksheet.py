"""A class's marks, as grades.json has them."""

import dataclasses
import json
from collections.abc import Iterable
from dataclasses import dataclass

from .flags.matches import CommonCause
from .holds import Decision, decisions
from .mark import Grade
from .overview import ClassSummary, DealsAdvice

Outcomes = dict[str, float | str]  # points, or else the status


@dataclass(frozen=True)
class Replacement:
    """A cell that held a different mark."""

    id: str
    before: str
    after: str


@dataclass(frozen=True)
class Change:
    id: str
    before: float | str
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
    causes: tuple[CommonCause, ...] = ()
    replaced: tuple[Replacement, ...] = ()  # in the gradebook
    summary: ClassSummary = dataclasses.field(default_factory=ClassSummary)
    deals_advice: DealsAdvice | None = None
    upload_notes: tuple[str, ...] = ()  # what the platform asks of whoever uploads the gradebook
    version: int = 1
    typed: tuple[str, ...] = ()  # the students whose marks in the gradebook were a person's
    kept: tuple[str, ...] = ()  # on the gradebook's cells that a person had filled

    @property
    def everyone(self) -> tuple[Grade, ...]:
        return self.grades + self.unmatched

    @property
    def ready(self) -> list[Grade]:
        return [grade for grade in self.grades if grade.points is not None]

    @property
    def waiting(self) -> list[Grade]:
        return [
            grade
            for grade in self.everyone
            if grade.status in ("held", "unreadable") and grade.points is None
        ]

    @property
    def decisions(self) -> list[Decision]:
        remarks = ((grade, each) for grade in self.everyone for each in grade.notes or ())
        return decisions((grade.id, each) for grade, each in remarks if each.text in grade.urgent)

    def to_json(self) -> str:
        return json.dumps(dataclasses.asdict(self), indent=1)


def outcome(grade: Grade) -> float | str:
    return grade.status if grade.points is None else grade.points


def outcomes_of(grades: Iterable[Grade]) -> Outcomes:
    return {grade.id: outcome(grade) for grade in grades}


def changes(before: Outcomes, after: Outcomes) -> tuple[Change, ...]:
    pairs = [
        Change(i, before.get(i, "not listed"), after.get(i, "not listed")) for i in after | before
    ]
    return tuple(each for each in pairs if each.before != each.after)
