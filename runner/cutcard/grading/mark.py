"""One student's mark, from the rubric and the results. No I/O."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from cutcard.core.errors import ConfigError
from cutcard.core.faults import Reason
from cutcard.core.notes import Audience, Note
from cutcard.core.text import count
from cutcard.league.scoring.summary import Tally

from .margins import NARROW, Margins
from .people import Person
from .rubric.criterion import Criterion, Evidence, Mark
from .rubric.lateness import Lateness
from .rubric.requires import counting, in_order
from .rubric.rubric import Override, Rubric

Status = Literal["graded", "missing", "unreadable", "held", "excused"]
_MOST_DEALS_WORTH_PLAYING = 100  # times as many as were played


@dataclass(frozen=True)
class CriterionMark:
    name: str
    test: str
    points: float
    max: float
    reason: str
    borderline: bool  # its interval straddles a threshold
    more_deals: int | None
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
    advice: tuple[str, ...] = ()  # for the student, on what cost points
    team: str | None = None
    entrant: str | None = None  # the id of the submission that was marked
    days_late: int = 0
    margin: float | None = None  # how far fresh deals could move the points; None with no mark
    too_few_deals: bool = False  # to estimate that, so it is all the points that rest on them
    deals_needed: int | None = None  # for a narrow margin, if it is wide and more would help

    @property
    def unmarked(self) -> list[str]:
        """The criteria that count as 0 until somebody has marked them."""
        is_set = self.override is not None and self.override.points is not None
        waits = self.status == "graded" and not is_set
        return [mark.name for mark in self.criteria if mark.pending and waits]


def grade_of(
    person: Person,
    rubric: Rubric,
    evidence: Sequence[Evidence],
    notes: Sequence[Note] = (),
    unsettled: Callable[[list[Note]], list[Note]] = list,
) -> Grade:
    """`evidence` has one for each criterion, or none if there is no work or it lacks a match.

    `unsettled` picks out the flags that the teacher has not yet reviewed.
    """
    flags = [each for each in notes if each.audience == Audience.TEACHER]
    late = rubric.late.judge(person.work.arrival, person.extensions) if person.work else Lateness()
    flags += _doubts(person, late)
    status, steps = _status(person, evidence, flags)
    marks, margins = (
        _marks(rubric.criteria, evidence, flags, person.is_set) if not steps else ([], None)
    )

    points = earned = round(sum(mark.points for mark in marks), 2) if marks else None
    penalty = round((earned or 0) * late.share, 2)
    if earned and penalty:
        points = round(earned - penalty, 2)
        steps.append(rubric.late.describe(late, earned))
    if person.override:
        points = _overridden(points, person.override, steps, flags)
    if person.excused:
        status, points, penalty, steps = "excused", None, 0, ["excused by the teacher"]
        flags = [flag for flag in flags if flag.urgent]  # the rest are about a mark
    if person.is_set:  # other deals would change nothing
        marks = [replace(mark, borderline=False, more_deals=None) for mark in marks]

    flags = unsettled(sorted(flags, key=lambda flag: not flag.urgent))
    close_calls = [_close_call(mark, evidence[0].deals) for mark in marks if mark.more_deals]
    grade = Grade(
        id=person.id,
        name=person.name,
        status=status,
        points=points,
        earned=earned,
        late=late.days > 0,
        days_late=late.days,
        team=person.team,
        entrant=person.entry.id if person.entry else None,
        late_penalty=penalty,
        override=person.override,
        criteria=tuple(marks),
        explanation="; ".join(steps),
        flags=(*(flag.text for flag in flags), *close_calls),
        urgent=tuple(flag.text for flag in flags if flag.urgent),
        close_calls=tuple(close_calls),
        advice=tuple(each.text for each in notes if each.audience == Audience.STUDENT),
    )
    return _with_margin(grade, margins, 1 - late.share, NARROW * rubric.points)


def _doubts(person: Person, late: Lateness) -> Iterator[Note]:
    yield from () if person.is_set else map(Note.to_decide, person.doubts)
    if late.assumed and not person.excused:
        wording = (
            "the download says only that it was late, which counts as one day; give `days_late`"
        )
        yield Note.of("lateness_assumed", wording).to_decide()


def _status(
    person: Person, evidence: Sequence[Evidence], flags: list[Note]
) -> tuple[Status, list[str]]:
    """With the explanation for the student, if there is nothing to mark."""
    if not person.entry:
        return "missing", ["nothing was handed in"]
    if not evidence:
        failed = "the game or a test failed while it was being marked"
        flags.insert(0, Note.of("game_failed", "it has no mark: " + failed).to_decide())
        return "held", [f"{failed}, so the mark waits for the teacher"]
    if obstacle := _obstacle(evidence[0].tally, person.entry.player):
        if not person.is_set:
            flags.insert(0, obstacle[1].to_decide())
        return "unreadable", [obstacle[0]]
    return "graded", []


def _with_margin(grade: Grade, margins: Margins | None, kept: float, narrow: float) -> Grade:
    """`kept` is the share of the points that lateness leaves."""
    if grade.points is None:
        return grade
    if margins is None or (grade.override and grade.override.points is not None):
        return replace(grade, margin=0.0)
    margin = round(kept * margins.whole(), 2)
    needed = margins.deals_for(narrow / kept) if margin > narrow else None
    return replace(grade, margin=margin, too_few_deals=margins.too_few, deals_needed=needed)


def _overridden(
    points: float | None, override: Override, steps: list[str], flags: list[Note]
) -> float | None:
    if override.points is not None:
        if points is not None and override.points < points:
            wording = "its override is below the {points:g} that it would get"
            flags.append(Note.of("override_lowers", wording, points=points))
        steps.append(f"set to {override.points:g} by the teacher: {override.reason}")
        return override.points
    assert override.add is not None
    if points is None:
        wording = "its override has no mark to add to; give `points`"
        flags.append(Note.of("nothing_to_add_to", wording).to_decide())
        return None
    change = f"{override.add:g} added" if override.add >= 0 else f"{-override.add:g} taken off"
    steps.append(f"{change} by the teacher: {override.reason}")
    return max(round(points + override.add, 2), 0.0)


def _obstacle(tally: Tally, chosen: str) -> tuple[str, Note] | None:
    """Why a submission cannot be marked yet: for the student, and for the teacher."""
    program, reasons = tally.entrant.program, {each.fault.reason for each in tally.faults}
    if Reason.SEVERAL_PLAYERS in reasons:  # in any role
        # The list of classes comes from the player's own process, so it is not repeated here.
        wording = (
            "it has no mark: it has several players. "
            "`cutcard check LEAGUE {id}` lists them; choose with `player:`"
        )
        waits = "it has several players, so the mark waits until the teacher has chosen one"
        return waits, Note.of("several_players", wording, id=tally.entrant.id)
    if chosen and Reason.NO_PLAYER in reasons and tally.never_started:  # as a wrong name would
        wording = (
            "it has no mark: it has no player {player}; change its `player:`, or take that out"
        )
        waits = "it lacks the player that the teacher chose, so the mark waits for the teacher"
        return waits, Note.of("chosen_player_gone", wording, player=chosen)
    if tally.entrant.readable:
        return None
    failure = program.failure or ""
    unread = f"the submission could not be read: {failure.removesuffix(program.advice)}"
    return unread, Note.of("unreadable", "it has no mark: {failure}", failure=failure)


def _marks(
    criteria: Sequence[Criterion], evidence: Sequence[Evidence], flags: list[Note], is_set: bool
) -> tuple[list[CriterionMark], Margins]:
    seen = {c.name: each for c, each in zip(criteria, evidence, strict=True)}
    marks = {c.name: _mark(c, seen[c.name], flags, is_set) for c in criteria}
    ordered, shares = in_order(criteria), {name: mark.share for name, mark in marks.items()}
    margins, met = Margins(ordered, seen, shares), counting(ordered, shares)
    in_doubt = margins.by_criterion()
    # A criterion of no points can still decide those of one that requires it.
    at_stake = {name for c in criteria if in_doubt[c.name] for name in (c.name, c.requires)}
    shown: dict[str, CriterionMark] = {}
    for each in ordered:
        name, mark, lacks = each.name, marks[each.name], None if each in met else each.requires
        if lacks:
            mark = _withheld(each, mark, shown[lacks].pending)
        elif name in at_stake and (more := margins.more_deals(name)):
            mark = replace(mark, more_deals=more)
        shown[name] = replace(_shown(each, seen[name], mark), margin=in_doubt[name], lacks=lacks)
    return [shown[each.name] for each in criteria], margins


def _withheld(criterion: Criterion, mark: Mark, waits: bool) -> Mark:
    reason = (
        f"it counts only with full points for {criterion.requires}. "
        f"It would then give {criterion.points_for(mark.share):g}: {mark.reason}"
    )
    return replace(mark, share=0, reason=reason, pending=mark.pending or waits, more_deals=None)


def _mark(criterion: Criterion, evidence: Evidence, flags: list[Note], is_set: bool) -> Mark:
    # It has no score at all, and a mean of 0 may well be above `zero_at`.
    if criterion.test.uses_scores and evidence.tally.left_out:
        return Mark(0, "it never started, so there was no play to mark")
    mark = criterion.test.mark(criterion.settings, evidence)
    if not 0 <= mark.share <= 1:
        raise ConfigError(
            f"the test {criterion.test.name} gave a share of {mark.share}, not 0 to 1"
        )
    if mark.flag:
        wording, facts = "{criterion}: " + mark.flag.wording, {"criterion": criterion.name}
        flag = Note.of(mark.flag.code, wording, **facts, **mark.flag.facts)
        flags.append(replace(flag, urgent=mark.pending and not is_set))
    if criterion.test.uses_scores and evidence.never_started and not mark.share:
        started = f"started {criterion.counted.role}".strip()
        return Mark(0, f"it never {started}, so there was no play to mark")
    return mark


def _shown(criterion: Criterion, evidence: Evidence, mark: Mark) -> CriterionMark:
    return CriterionMark(
        criterion.name,
        criterion.test.name,
        criterion.points_for(mark.share),
        criterion.points,
        mark.reason,
        mark.more_deals is not None,
        mark.more_deals,
        mark.pending,
        evidence.scoring.name if criterion.test.uses_scores else None,
        criterion.extra,
        mark.comment,
        detail=mark.detail,
    )


def _close_call(mark: CriterionMark, deals: int) -> str:
    assert mark.more_deals
    doubt = f", with {mark.margin:g} of its points in doubt" if mark.margin else ""
    if mark.more_deals > _MOST_DEALS_WORTH_PLAYING * deals:
        return f"{mark.name} is on the threshold{doubt}; more deals are unlikely to move it"
    more = count(mark.more_deals, "more deal")
    return f"{mark.name} is a close call{doubt}; about {more} would settle it"
