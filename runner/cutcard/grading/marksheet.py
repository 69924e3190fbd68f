"""A class's marks, as grades.json has them."""

import dataclasses
import json
from dataclasses import dataclass

from .flags.matches import CommonCause
from .mark import Grade
from .overview import ClassSummary, DealsAdvice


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


@dataclass
class Decision:
    """One kind of note, for all the students who have it."""

    holds: bool
    students: dict[str, list[str]]  # by the note's text
    lines: dict[str, None]  # which settle it for them all, so a heading comes only once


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
        return [x for x in self.everyone if x.status in ("held", "unreadable") and x.points is None]

    @property
    def outcomes(self) -> dict[str, float | str]:
        return {x.id: x.status if x.points is None else x.points for x in self.everyone}

    @property
    def decisions(self) -> list[Decision]:
        """Those that hold a mark come first."""
        found: dict[tuple[str, bool], Decision] = {}
        for grade in self.everyone:
            for note in (each for each in grade.notes or () if each.text in grade.urgent):
                decision = found.setdefault((note.code, note.holds), Decision(note.holds, {}, {}))
                decision.students.setdefault(note.text, []).append(grade.id)
                decision.lines |= dict.fromkeys((note.do or "").splitlines())
        return sorted(found.values(), key=lambda each: not each.holds)

    def to_json(self) -> str:
        return json.dumps(dataclasses.asdict(self), indent=1)
