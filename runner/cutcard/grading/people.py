"""The class list, with what the teacher has ruled for each student."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from cutcard.core.text import ConfigError, Note, suggest, worded
from cutcard.course.class_list import ClassList, Member
from cutcard.course.names import loose
from cutcard.course.platforms.moodle import Moodle
from cutcard.league.league import League
from cutcard.store.store import Store

from .rubric.lateness import LatePolicy
from .rubric.rubric import Override, Rubric


@dataclass(frozen=True)
class Person(Member):
    """A student, and all that bears on the mark besides the play."""

    extensions: tuple[timedelta, ...] = ()  # its own and its team's
    excused: bool = False
    reviewed: bool = False  # the teacher has dealt with its flags
    override: Override | None = None
    doubts: tuple[Note, ...] = ()  # about whose work it is, or when it came

    @property
    def is_set(self) -> bool:
        """Whether the teacher has said what it gets, so that nothing need wait."""
        return self.excused or (self.override is not None and self.override.points is not None)


People = ClassList[Person]


def find_people(league: League, rubric: Rubric) -> People:
    """Its notes are those that matter only for marks."""
    students, roster = league.class_list, league.class_list.roster
    if students.problem:
        raise students.problem
    if roster and not any(each.doubts for each in students.work):
        roster.check_matches([each.id for each in students.everyone if each.work or each.team])
    where = f"{league.file}: grading"
    refuse_ambiguous(students, [*rubric.late.extensions, *rubric.keys.reviewed], where)
    if not students.everyone:
        raise ConfigError(f"{league.file}: there is nobody to mark; give `submissions`")
    ruled = _with_rulings(students, rubric, where)
    everyone = _with_doubts(ruled, rubric.late, _of_unknown_lateness(students, rubric.late, league))
    return ClassList(students.work, tuple(everyone), roster, (*roster.notes,) if roster else ())


def refuse_ambiguous(students: ClassList[Any], typed: Iterable[str], where: object) -> None:
    if both := {*map(loose, students.ambiguous_teams)} & {*map(loose, typed)}:
        team = min(both)
        raise ConfigError(f"{where}: {team} is both a team and a student's id; rename the team")


def _with_rulings(students: ClassList[Member], rubric: Rubric, where: str) -> list[Person]:
    def student(text: str, key: str) -> Member:
        found = students.with_id(text)
        if len(found) != 1:
            ids = [each.id for each in found or students.everyone]
            advice = f"it could be {' or '.join(ids)}" if found else suggest(text, ids)
            raise ConfigError(f"{where}.{key}: {text} is not one student's id; {advice}")
        return found[0]

    excused = {student(text, "excused").id for text in rubric.keys.excused}
    overrides: dict[str, Override] = {}
    for text, override in rubric.overrides.items():
        id_ = student(text, "overrides").id
        if id_ in excused:
            raise ConfigError(f"{where}: {id_} is both excused and overridden")
        if id_ in overrides:
            raise ConfigError(f"{where}.overrides: {id_} has two; keep one")
        overrides[id_] = override
    teams = (students.find(text) or [student(text, "reviewed")] for text in rubric.keys.reviewed)
    reviewed = {each.id for team in teams for each in team}
    extensions = defaultdict(list)
    for text, extension in rubric.late.extensions.items():
        named = students.find(text) or [student(text, "extensions")]
        for each in students.members(named[0].team) or named:
            extensions[each.id].append(extension)
    return [
        Person(
            **vars(each),
            extensions=tuple(extensions[each.id]),
            excused=each.id in excused,
            reviewed=each.id in reviewed,
            override=overrides.get(each.id),
        )
        for each in students.everyone
    ]


def _with_doubts(
    everyone: Sequence[Person], late: LatePolicy, untimed: Collection[str]
) -> Iterator[Person]:
    unclaimed = [each.work for each in everyone if each.work and each.work.candidates]
    for person in everyone:
        if work := person.work:
            doubts = [*work.doubts, *late.doubts(work.arrival, person.extensions)]
            if work.id in untimed:
                doubts.append(Note.of("lateness_unknown"))
        else:
            ids = [each.id for each in unclaimed if person.id in each.candidates]
            doubts = [Note.of("may_be_its_work", id=id_) for id_ in ids]
        yield replace(person, doubts=tuple(doubts))


def _of_unknown_lateness(students: ClassList[Member], late: LatePolicy, league: League) -> set[str]:
    """A penalty is refused if nobody's lateness is known."""
    work = [each for each in students.work if late.cost.amount and not each.entry.builtin]
    unknown = [each for each in work if not late.knows_of(each.arrival)]
    if len(unknown) < len(work) or not work:
        # In a folder of the teacher's own, those who are not called late are on time.
        return {each.id for each in unknown if each.origins}
    if any(each.arrival.submitted for each in work):
        cure = "Set `grading.due`, since the download has the times"
    elif any(origin.platform == Moodle.name for origin in work[0].origins):
        cure = "Give Moodle's grading worksheet with --gradebook, downloaded in English"
    else:
        cure = f'Name each late one under `contestants`, as in {{id: "{work[0].id}", days_late: 1}}'
    raise ConfigError(worded("lateness_unknown", file=league.file, cure=cure))


def stale_override(store: Store, person: Person, content: str | None) -> Iterator[Note]:
    """Flag an override whose submission has changed since it was first applied."""
    override, now = person.override, content or "nothing"
    if override and override.points is not None:
        row = store.history.override(person.id, override.points, override.reason)
        if row.first(now) != now:
            yield Note.of("stale_override", points=override.points).to_decide()


def unreviewed(store: Store, person: Person, content: str | None, flags: list[Note]) -> list[Note]:
    """`grading.reviewed` settles the flags that the teacher has seen, and no others."""
    row = store.history.shown_flags(person.id)
    shown = row.get()
    if not person.reviewed:
        if shown != (content, flags):
            row.set((content, flags))
        return flags
    # Without a row, the list may have come along from another assignment.
    seen = shown[1] if shown and shown[0] == content else []
    if sentences := tuple(each.text for each in seen if each.code == "sentence"):  # format 3's
        said = {flag: flag.text.partition(" (in ")[0] for flag in flags}  # it named no files
        seen = [flag for flag in flags if any(x.startswith(said[flag]) for x in sentences)]
        row.set((content, seen))
    settled = [(each.code, each.facts) for each in seen]
    return [flag for flag in flags if (flag.code, flag.facts) not in settled]
