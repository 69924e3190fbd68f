"""The class: every student, with their team, their work and when it came."""

import posixpath
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Generic, NoReturn, Self, TypeVar

from cutcard.core.text import ConfigError, Note
from cutcard.programs.entry import Entry
from cutcard.programs.intake.archives import PAPERWORK
from cutcard.programs.intake.files import Unreadable, is_document

from .grouping import gathered
from .names import Index, index_of_teams, loose
from .roster import Roster


@dataclass(frozen=True)
class Origin:
    """Where in a course platform's download a submission was."""

    platform: str
    owner: str  # the id that the platform gave it, which may be a group's
    attachment: tuple[str, str] | None = None  # Canvas's number for one of its files, and its name
    anonymous: bool = False
    longer_ids: tuple[str, ...] = ()  # what its id may be, where the names do not settle it
    by_name: bool = False  # its id is in no gradebook, so the name must say whose it is
    owner_on_roster: str | None = None  # where that is not `owner`
    group: str = ""  # the name of the group that the platform says it is from
    prefix: str = ""  # how the names of its files start, where feedback must have the same

    def is_from(self, student: str) -> bool:
        return student == (self.owner_on_roster or self.owner)


@dataclass(frozen=True)
class Arrival:
    """When work was handed in. Each platform tells it in another way, and the rest are None."""

    late: bool | None = None
    late_by: timedelta | None = None
    submitted: datetime | None = None
    code_submitted: datetime | None = None  # where only a write-up came after it


@dataclass(frozen=True)
class Work:
    entry: Entry
    student: str | None = None  # the name that the download gives
    arrival: Arrival = field(default_factory=Arrival)
    origins: tuple[Origin, ...] = ()  # several where members of a team each handed it in
    doubts: tuple[Note, ...] = ()  # what was guessed about it, for the teacher to look into

    belongs_to: str | None = None  # the student or team, where its id does not say
    candidates: tuple[str, ...] = ()  # the students it may belong to, if that is unsettled
    team: str | None = None
    owned_by_team: bool = False  # its id is the team's, and no student's
    chosen: bool = False  # by the teacher, from among a team's different submissions
    from_team_mates: tuple[Entry, ...] = ()  # which may hold reports

    @property
    def id(self) -> str:
        return self.entry.id

    @property
    def student_id(self) -> str:
        return self.belongs_to or self.id

    def amended(
        self, belongs_to: str | None, chosen: bool, late: bool | None, days_late: float | None
    ) -> Self:
        """With what the teacher knows better than the download."""
        arrival = self.arrival if late is None else replace(self.arrival, late=late)
        if days_late is not None:
            arrival = replace(arrival, late=days_late > 0, late_by=timedelta(days_late))
        doubts = tuple(x for x in self.doubts if not (belongs_to and x.code == "group_or_id"))
        return replace(self, arrival=arrival, chosen=chosen, doubts=doubts).given_to(belongs_to)

    def replaced_by(self, entry: Entry) -> "Work":
        """Other files from the same student, which count as having come when these did."""
        return Work(entry, self.student, self.arrival, self.origins, team=self.team)

    def given_to(self, student: str | None) -> Self:
        origins = tuple(replace(each, owner_on_roster=student) for each in self.origins)
        return replace(self, belongs_to=student, origins=origins)

    def with_id(self, id_: str) -> Self:
        return replace(self, entry=replace(self.entry, id=id_))

    def doubted(self, doubt: Note) -> Self:
        return replace(self, doubts=(*self.doubts, doubt))


def is_for_people(name: str) -> bool:
    """Whether a file is a write-up or a note, and so no code."""
    last = posixpath.basename(name)
    is_note = last.lower().endswith(".txt") and last.count(".") == 1  # unlike player.py.txt
    return is_note or is_document(last) or bool(PAPERWORK.fullmatch(last))


def refuse(problem: str, advice: str = "") -> NoReturn:
    """The items of an entry that cannot be played."""
    raise Unreadable(problem, advice=advice)


@dataclass(frozen=True)
class Member:
    id: str
    name: str
    work: Work | None  # their own or their team's; None if nothing was handed in
    team: str | None = None
    other_ids: tuple[str, ...] = ()  # such as a login or an email, where it can mean nobody else
    enrolled: bool = True  # unless there is a roster, and they are not on it

    @property
    def ids(self) -> tuple[str, ...]:
        return self.id, *self.other_ids

    @property
    def entry(self) -> Entry | None:
        return self.work.entry if self.work else None

    @property
    def origins(self) -> tuple[Origin, ...]:
        return self.work.origins if self.work else ()


M = TypeVar("M", bound=Member, covariant=True)


@dataclass(frozen=True)
class ClassList(Generic[M]):
    work: tuple[Work, ...] = ()  # every contestant's, the built-in players' too
    everyone: tuple[M, ...] = ()  # in the roster's order, and then those who are not on it
    roster: Roster | None = None
    notes: tuple[Note, ...] = ()
    problem: ConfigError | None = None  # why it will do for a league, but not for marks

    @property
    def entries(self) -> tuple[Entry, ...]:
        return tuple(each.entry for each in self.work)

    @property
    def enrolled(self) -> list[M]:
        return [each for each in self.everyone if each.enrolled]

    @property
    def unmatched(self) -> list[M]:
        return [each for each in self.everyone if not each.enrolled]

    @property
    def entrants(self) -> list[str]:
        """The ids of the submissions that are marked."""
        return list(dict.fromkeys(each.work.id for each in self.everyone if each.work))

    @cached_property
    def ambiguous_teams(self) -> list[str]:
        """Those whose name is a student's id."""
        ids = set(map(loose, self._by_id))
        return [team for team in self._by_team if loose(team) in ids]

    def find(self, text: str) -> list[M]:
        """The student with this id, or else the members of this team. Nobody if it is ambiguous."""
        if students := self.with_id(text):
            return students if len(students) == 1 else []
        teams = index_of_teams(self._by_team).find(text)
        return self.members(teams[0]) if len(teams) == 1 else []

    def with_id(self, text: str) -> list[M]:
        return [self._by_id[id_] for id_ in self._ids.find(text)]

    def members(self, team: str | None) -> list[M]:
        return self._by_team.get(team or "", [])

    def work_of(self, entry: Entry) -> Work:
        """Nothing is known of a player that is no contestant, even if it has the id of one."""
        work = self._by_entrant.get(entry.id)
        return work if work and work.entry.path == entry.path else Work(entry)

    def entrant_of(self, member: Member) -> str | None:
        """A built-in player with a student's id plays under their name, though it is not marked."""
        work = member.work or self._by_entrant.get(member.id)
        return work.id if work and (member.work or work.entry.builtin) else None

    def names_of(self, member: Member) -> tuple[str, ...]:
        """What a sheet may call a student's work, the most particular first.

        The student's own ids and the team's name come first. The submission's id marks the end
        of those that surely mean this work, and team-mates' ids follow it.
        """
        names, work = list(member.ids), member.work
        if work is None:
            return member.ids
        if member.team and member.team not in self.ambiguous_teams:
            names.append(member.team)
        if owner := self._by_id.get(work.student_id):
            names += owner.ids
        if work.id == work.student_id or work.id not in self._by_id:  # or else it is another's
            names.append(work.id)
        mates = [id_ for each in self.members(member.team) for id_ in each.ids]
        return (*names, *(id_ for id_ in mates if id_ not in names))

    @cached_property
    def _ids(self) -> Index:
        return Index({each.id: each.ids for each in self.everyone}, str, loose)

    @cached_property
    def _by_id(self) -> dict[str, M]:
        return {each.id: each for each in self.everyone}

    @cached_property
    def _by_entrant(self) -> dict[str, Work]:
        return {each.id: each for each in self.work}

    @cached_property
    def _by_team(self) -> dict[str, list[M]]:
        return gathered((each.team, each) for each in self.everyone if each.team)
