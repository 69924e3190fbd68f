"""One student's mark, from the rubric and the results. No I/O."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from cutcard.core.errors import ConfigError
from cutcard.core.text import count
from cutcard.intake.entry import Entry
from cutcard.rubric.criteria import Evidence
from cutcard.rubric.rubric import Criterion, Override, Rubric

Status = Literal["graded", "missing", "unreadable", "excused"]
_MOST_DEALS_WORTH_PLAYING = 100  # times as many as were played


@dataclass(frozen=True)
class Person:
    """A student, and all that bears on the mark besides the play."""

    id: str
    name: str
    entry: Entry | None  # None if nothing was handed in
    excused: bool = False
    override: Override | None = None


@dataclass(frozen=True)
class CriterionMark:
    name: str
    test: str
    points: float
    max: float
    reason: str
    borderline: bool  # its interval straddles a threshold
    more_deals: int | None


@dataclass(frozen=True)
class Grade:
    id: str
    name: str
    status: Status
    points: float | None  # None where there is nothing to mark: that is not a zero
    earned: float | None  # by the criteria, before any penalty or override
    late: bool
    late_penalty: float
    override: Override | None
    criteria: tuple[CriterionMark, ...]
    explanation: str  # how the points came about, where that is not just the sum
    flags: tuple[str, ...]  # for the teacher alone: they may name a classmate


def is_late(entry: Entry, rubric: Rubric) -> bool:
    if entry.late is not None or entry.submitted is None or rubric.due is None:
        return bool(entry.late)
    if entry.submitted.tzinfo and not rubric.due.tzinfo:
        raise ConfigError(
            "grading.due: the download's times have a time zone, so this needs one too, "
            "such as +08:00"
        )
    return entry.submitted.replace(tzinfo=entry.submitted.tzinfo or rubric.due.tzinfo) > rubric.due


def grade_of(
    person: Person,
    rubric: Rubric,
    settings: Sequence[Any],
    evidence: Evidence | None,
    flags: Sequence[str] = (),
) -> Grade:
    """`settings` are the criteria's, prepared. `evidence` is None if nothing was handed in."""
    flags, steps, marks = list(flags), [], []
    late = bool(person.entry and is_late(person.entry, rubric))
    status: Status = "graded"
    if evidence is None:
        status = "missing"
        steps.append("nothing was handed in")
    elif evidence.tally.entrant.content is None:
        status = "unreadable"
        steps.append(f"the submission could not be read: {evidence.tally.entrant.program.failure}")
    else:
        marks = [
            _mark(c, s, evidence, flags) for c, s in zip(rubric.criteria, settings, strict=True)
        ]

    points = earned = round(sum(mark.points for mark in marks), 2) if marks else None
    penalty = round((earned or 0) * rubric.late_penalty * late, 2)
    if earned and penalty:
        points = round(earned - penalty, 2)
        steps.append(f"late: {100 * rubric.late_penalty:g}% of {earned:g} is taken off")
    if person.override:
        points = person.override.points
        steps.append(f"set to {points:g} by the teacher: {person.override.reason}")
    if person.excused:
        status, points, penalty, steps = "excused", None, 0, ["excused by the teacher"]
    return Grade(
        id=person.id,
        name=person.name,
        status=status,
        points=points,
        earned=earned,
        late=late,
        late_penalty=penalty,
        override=person.override,
        criteria=tuple(marks),
        explanation="; ".join(steps),
        flags=tuple(flags),
    )


def _mark(
    criterion: Criterion, settings: Any, evidence: Evidence, flags: list[str]
) -> CriterionMark:
    mark = criterion.test.mark(settings, evidence)
    if not 0 <= mark.share <= 1:
        raise ConfigError(
            f"the test {criterion.test.name} gave a share of {mark.share}, not 0 to 1"
        )
    if mark.flag:
        flags.append(f"{criterion.name}: {mark.flag}")
    if mark.more_deals and mark.more_deals > _MOST_DEALS_WORTH_PLAYING * evidence.deals:
        flags.append(f"{criterion.name} is on the threshold; more deals are unlikely to move it")
    elif mark.more_deals:
        more = count(mark.more_deals, "more deal")
        flags.append(f"{criterion.name} is a close call; about {more} would settle it")
    points = round(criterion.points * mark.share, 2)
    return CriterionMark(
        criterion.name,
        criterion.test.name,
        points,
        criterion.points,
        mark.reason,
        mark.more_deals is not None,
        mark.more_deals,
    )
