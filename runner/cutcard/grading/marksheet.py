"""A class's marks as grades.json has them, with what they add up to and what has changed."""

import json
import statistics
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from cutcard.core.text import ConfigError, Note
from cutcard.store import records
from cutcard.store.folder import MARKS
from cutcard.store.store import Store

from .flags.matches import CommonCause
from .mark import Grade


@dataclass(frozen=True)
class Spread:
    count: int = 0
    mean: float | None = None
    median: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class CriterionSpread(Spread):
    name: str = ""


@dataclass(frozen=True)
class ClassSummary(Spread):
    criteria: tuple[CriterionSpread, ...] = ()


def _figures(points: Sequence[float]) -> dict[str, Any]:
    if not points:
        return {}
    mean, median = round(statistics.fmean(points), 2), round(statistics.median(points), 2)
    return vars(Spread(len(points), mean, median, min(points), max(points)))


def points_by_criterion(grades: Sequence[Grade], index: int) -> list[float]:
    return [g.criteria[index].points for g in grades if g.criteria and g.points is not None]


def summary_of(grades: Sequence[Grade], criteria: Sequence[str]) -> ClassSummary:
    """Whoever has no mark is left out, since that is not a zero."""
    spreads = [
        CriterionSpread(name=name, **_figures(points_by_criterion(grades, index)))
        for index, name in enumerate(criteria)
    ]
    marks = [grade.points for grade in grades if grade.points is not None]
    return ClassSummary(criteria=tuple(spreads), **_figures(marks))


@dataclass(frozen=True)
class DealsAdvice:
    narrow: float  # the margin that it aims for, in points
    wide: int  # how many marks have a wider one
    too_few: bool  # there are too few deals to estimate a margin
    deals: int | None = None  # only version 1 gave these four
    narrowed: int | None = None
    seconds: float | None = None
    timed: bool = False
    adds_deals: bool = False  # whether the league leaves `deals` out, so that `--more` is the cure


def advice_on_deals(
    grades: Sequence[Grade], narrow: float, adds_deals: bool = False
) -> DealsAdvice | None:
    """None if every margin is narrow."""
    too_few = any(grade.too_few_deals for grade in grades)
    wide = sum((grade.margin or 0) > narrow for grade in grades)
    if not wide and not too_few:
        return None
    return DealsAdvice(round(narrow, 2), wide, too_few, adds_deals=adds_deals)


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
    replaced: tuple[Change, ...] = ()  # the gradebook's cells that held a different mark
    summary: ClassSummary = field(default_factory=ClassSummary)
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
        return json.dumps(asdict(self), indent=1)


def stored_sheet(folder: Path) -> Marksheet | None:
    path = folder / MARKS
    try:
        return records.load(Marksheet, path.read_text())
    except records.Newer as error:
        raise ConfigError(f"{path} was written by a newer cutcard ({error}); upgrade") from None
    except (OSError, ValueError):
        return None


def stale_worksheet(store: Store, digest: str, grades: Iterable[Grade]) -> Iterator[Note]:
    """Moodle skips a row whose grade has changed there since the worksheet was downloaded."""
    now = {grade.id: grade.points for grade in grades}
    then = store.history.worksheet(digest).first(now)
    if moved := [id_ for id_ in now if then.get(id_) not in (None, now[id_])]:
        yield Note.of("stale_worksheet", ids=moved)


def with_changes(sheet: Marksheet, store: Store) -> Marksheet:
    """A grading that was killed before it could say what moved has left the marks before it."""
    last, now, absent = stored_sheet(store.folder), sheet.outcomes, "not listed"
    before = store.history.unshown_marks().first(last.outcomes if last else None)
    if before is None:
        return sheet
    pairs = [Change(id_, before.get(id_, absent), now.get(id_, absent)) for id_ in now | before]
    return replace(sheet, changes=tuple(each for each in pairs if each.before != each.after))
