"""One student's mark, from the rubric and the results, and the notes that hold it back.

A hold is for real doubt about the number. A suspected copy needs attention, but holds nothing.
"""

import json
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal

import yaml

from cutcard.core.faults import Reason
from cutcard.core.text import ConfigError, Note

from .margins import Margins
from .people import Person
from .rubric.criterion import Criterion, Evidence, Mark, counting, in_order
from .rubric.lateness import Lateness
from .rubric.rubric import Override, Rubric

_AS_IT_STANDS = "grading:\n  reviewed:\n    - {student}"
_NO_DOUBT_OF_THE_NUMBER = ("copied", "not_on_roster")
Status = Literal["graded", "missing", "unreadable", "held", "excused"]
_NO_MARK = "it has no mark: "


@dataclass(frozen=True)
class Remark:
    """A note on a grade, as the teacher gets it."""

    code: str
    text: str
    holds: bool
    do: str | None  # the YAML or the command that settles it


def holds(note: Note) -> bool:
    return note.urgent and note.code not in _NO_DOUBT_OF_THE_NUMBER


def remark_on(note: Note, is_held: bool, student: str, entrant: str, league: str) -> Remark:
    lines = _settled_by().get(note.code, _AS_IT_STANDS) if note.urgent else None
    do = lines and lines.format(
        student=json.dumps(student, ensure_ascii=False),  # which is YAML too
        entrant=json.dumps(entrant, ensure_ascii=False),
        again=shlex.quote(note.facts.get("rival", entrant)),
        league=shlex.quote(league),
        days=note.facts.get("days", 0),
    )
    return Remark(note.code, note.text, is_held and holds(note), do)


@cache
def _settled_by() -> dict[str, str | None]:
    ways = yaml.safe_load(Path(__file__).with_name("settled_by.yaml").read_bytes())
    return {code: way["do"] for way in ways for code in way["codes"]}


@dataclass(frozen=True)
class CriterionMark:
    name: str
    test: str
    points: float
    max: float
    reason: str
    borderline: bool  # its interval straddles a threshold
    more_deals: int | None = None  # only version 1 gave any
    pending: bool = False  # somebody has yet to give it
    scoring: str | None = None  # if it rests on scores
    extra: bool = False
    comment: str = ""
    margin: float = 0.0  # how many of its points fresh deals could move
    lacks: str | None = None  # the criterion that it requires, if that fell short
    detail: str = ""  # for the teacher alone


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
    flags: tuple[str, ...]  # all of them, the most urgent first
    urgent: tuple[str, ...] = ()
    close_calls: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()  # for the student; only version 1 gave any
    team: str | None = None
    entrant: str | None = None  # the id of the submission that was marked
    days_late: int = 0
    margin: float | None = None  # how far fresh deals could move the points; None with no mark
    too_few_deals: bool = False  # to estimate that, so it is all the points that rest on them
    deals_needed: int | None = None  # only version 1 gave any
    notes: tuple[Remark, ...] | None = None  # one for each flag; None before version 2
    low: float | None = None  # the points that fresh deals could give, at the least and the most
    high: float | None = None
    deals: int | None = None  # that were played; None before version 2


def grade_of(
    person: Person,
    rubric: Rubric,
    evidence: Sequence[Evidence],
    notes: Sequence[Note] = (),
    unsettled: Callable[[list[Note]], list[Note]] = list,
    league_file: str = "league.yaml",
) -> Grade:
    """`evidence` has one for each criterion, or none if there is no work or it lacks a match.

    `unsettled` picks out the flags that the teacher has not yet reviewed.
    """
    late = rubric.late.judge(person.work.arrival, person.extensions) if person.work else Lateness()
    flags = [*notes, *map(Note.to_decide, person.doubts)]
    status, steps, obstacles = _status(person, evidence)
    marks, margins = ([], None) if steps else _marks(rubric.criteria, evidence, flags)

    points = earned = round(sum(mark.points for mark in marks), 2) if marks else None
    penalty = late.taken_from(earned or 0)
    if earned and penalty:
        points = round(earned - penalty, 2)
        steps.append(rubric.late.describe(late, earned))
    if person.override:
        points = _overridden(points, person.override, steps, flags)
    if person.excused:
        status, points, penalty, steps = "excused", None, 0, ["excused by the teacher"]
    if person.is_set:  # so neither other deals nor any doubt about the work would change it
        marks = [replace(mark, borderline=False) for mark in marks]
        flags, obstacles = [x for x in flags if not holds(x) or x.code == "stale_override"], []

    flags = [*obstacles, *unsettled(sorted(flags, key=lambda flag: not flag.urgent))]
    if is_held := (points is not None or status == "missing") and any(map(holds, flags)):
        status, points, steps = "held", None, ["the mark waits for the teacher"]
    close_calls = [_close_call(mark) for mark in marks if mark.borderline]
    entrant, waits = person.entry.id if person.entry else "", is_held or bool(obstacles)
    all_flags = [*flags, *close_calls]
    grade = Grade(
        id=person.id,
        name=person.name,
        status=status,
        points=points,
        earned=earned,
        late=late.days > 0,
        days_late=late.days,
        team=person.team,
        entrant=entrant or None,
        late_penalty=penalty,
        override=person.override,
        criteria=tuple(marks),
        explanation="; ".join(steps),
        flags=tuple(flag.text for flag in all_flags),
        urgent=tuple(flag.text for flag in flags if flag.urgent),
        close_calls=tuple(flag.text for flag in close_calls),
        notes=tuple(remark_on(flag, waits, person.id, entrant, league_file) for flag in all_flags),
    )
    return _with_margin(grade, margins, 1 - late.share)


def _status(person: Person, evidence: Sequence[Evidence]) -> tuple[Status, list[str], list[Note]]:
    """If there is nothing to mark, it comes with why: for the student, and for the teacher."""
    if not person.entry:
        return "missing", ["nothing was handed in"], []
    if not evidence:
        failed = "the game or a test failed while it was being marked"
        note = Note.of("game_failed", _NO_MARK + failed).to_decide()
        return "held", [f"{failed}, so the mark waits for the teacher"], [note]
    tally, chosen = evidence[0].tally, person.entry.player
    entrant, reasons = tally.entrant, {each.fault.reason for each in tally.faults}
    if Reason.SEVERAL_PLAYERS in reasons:  # in any role
        # The list of classes comes from the player's own process, so it is not repeated here.
        why = "it has several players, so the mark waits until the teacher has chosen one"
        note = Note.of("several_players", id=entrant.id)
    elif chosen and Reason.NO_PLAYER in reasons and tally.never_started:  # as a wrong name would
        why = "it lacks the player that the teacher chose, so the mark waits for the teacher"
        note = Note.of("chosen_player_gone", player=chosen)
    elif not entrant.readable:
        failure = entrant.program.failure or ""
        why = f"the submission could not be read: {failure.removesuffix(entrant.program.advice)}"
        note = Note.of("unreadable", _NO_MARK + "{failure}", failure=failure)
    else:
        return "graded", [], []
    return "unreadable", [why], [note.to_decide()]


def _with_margin(grade: Grade, margins: Margins | None, kept: float) -> Grade:
    """`kept` is the share of the points that lateness leaves."""
    if grade.points is None:
        return grade
    if margins is None or (grade.override and grade.override.points is not None):
        return replace(grade, margin=0.0, low=grade.points, high=grade.points)
    down, up = (round(kept * each, 2) for each in margins.each_way())
    low, high, margin = max(grade.points - down, 0), grade.points + up, max(down, up)
    grade = replace(grade, low=round(low, 2), high=round(high, 2))
    return replace(grade, margin=margin, too_few_deals=margins.too_few)


def _overridden(
    points: float | None, override: Override, steps: list[str], flags: list[Note]
) -> float | None:
    if override.points is not None:
        if points is not None and override.points < points:
            flags.append(Note.of("override_lowers", points=points))
        steps.append(f"set to {override.points:g} by the teacher: {override.reason}")
        return override.points
    assert override.add is not None
    if points is None:
        flags.append(Note.of("nothing_to_add_to").to_decide())
        return None
    change = f"{override.add:g} added" if override.add >= 0 else f"{-override.add:g} taken off"
    steps.append(f"{change} by the teacher: {override.reason}")
    return max(round(points + override.add, 2), 0.0)


def _marks(
    criteria: Sequence[Criterion], evidence: Sequence[Evidence], flags: list[Note]
) -> tuple[list[CriterionMark], Margins]:
    seen = {c.name: each for c, each in zip(criteria, evidence, strict=True)}
    marks = {c.name: mark_for(c, seen[c.name]) for c in criteria}
    ordered, shares = in_order(criteria), {name: mark.share for name, mark in marks.items()}
    margins, met = Margins(ordered, seen, shares), counting(ordered, shares)
    in_doubt = margins.by_criterion()
    # A criterion of no points can still decide those of one that requires it.
    at_stake = {name for c in criteria if in_doubt[c.name] for name in (c.name, c.requires)}
    shown: dict[str, CriterionMark] = {}
    for each in ordered:
        name, mark, lacks = each.name, marks[each.name], None if each in met else each.requires
        if not lacks or shown[lacks].pending:  # or nothing about it can matter
            flags += _flag_of(name, mark)
        if lacks:
            reason = f"it counts only with full points for {lacks}. "
            reason += f"It would then give {each.points_for(mark.share):g}: {mark.reason}"
            waits = mark.pending or shown[lacks].pending
            mark = replace(mark, share=0, reason=reason, pending=waits)
        is_close = bool(mark.more_deals) or (name in at_stake and margins.is_close(name))
        shown[name] = CriterionMark(
            name=name,
            test=each.test.name,
            points=each.points_for(mark.share),
            max=each.points,
            reason=mark.reason,
            borderline=not lacks and is_close,
            pending=mark.pending,
            scoring=seen[name].scoring.name if each.test.uses_scores else None,
            extra=each.extra,
            comment=mark.comment,
            margin=in_doubt[name],
            lacks=lacks,
            detail=mark.detail,
        )
    return [shown[each.name] for each in criteria], margins


def _flag_of(criterion: str, mark: Mark) -> list[Note]:
    if not (mark.flag or mark.pending):
        return []
    flag = mark.flag or Note.of("no_manual_mark")
    wording, facts = "{criterion}: " + flag.wording, {"criterion": criterion, **flag.facts}
    return [replace(flag, wording=wording, facts=facts, urgent=flag.urgent or mark.pending)]


def mark_for(criterion: Criterion, evidence: Evidence) -> Mark:
    test = criterion.test
    # It has no score at all, and a mean of 0 may well be above `zero_at`.
    if test.uses_scores and evidence.tally.left_out:
        return Mark(0, "it never started, so there was no play to mark")
    rests_on_play = test.uses_scores or (test.name == "rank" and evidence.tally.uncounted)
    if rests_on_play and not evidence.estimate.deals:
        why = "none of its matches counts, so there was no play to mark"
        return Mark(0, why, flag=Note.of("no_match_counts", why).to_decide())
    mark = test.mark(criterion.settings, evidence)
    if not 0 <= mark.share <= 1:
        raise ConfigError(f"the test {test.name} gave a share of {mark.share}, not 0 to 1")
    if test.uses_scores and evidence.never_started and not mark.share:
        started = f"started {criterion.counted.role}".strip()
        return Mark(0, f"it never {started}, so there was no play to mark")
    if evidence.adds_deals and (test.name in ("loads", "no_faults") or criterion.counted.best):
        return replace(mark, reason=f"in the first {evidence.deals} deals, {mark.reason}")
    return mark


def _close_call(mark: CriterionMark) -> Note:
    doubt = ", with {points:g} of its points in doubt" if mark.margin else ""
    wording = "{criterion} is a close call" + doubt
    return Note.of("close_call", wording, criterion=mark.name, points=mark.margin)
