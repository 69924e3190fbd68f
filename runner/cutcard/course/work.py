"""A contestant's entry, with what is known of whose it is and when it came."""

from __future__ import annotations

import math
import posixpath
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import NoReturn

from cutcard.core.notes import Note
from cutcard.programs.entry import Entry
from cutcard.programs.intake.archives import PAPERWORK
from cutcard.programs.intake.files import Unreadable, is_document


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
    ) -> Work:
        """With what the teacher knows better than the download."""
        arrival = self.arrival if late is None else replace(self.arrival, late=late)
        if days_late is not None:
            arrival = replace(arrival, late=days_late > 0, late_by=timedelta(math.ceil(days_late)))
        doubts = tuple(x for x in self.doubts if not (belongs_to and x.code == "group_or_id"))
        return replace(self, arrival=arrival, chosen=chosen, doubts=doubts).given_to(belongs_to)

    def replaced_by(self, entry: Entry) -> Work:
        """Other files from the same student, which count as having come when these did."""
        return Work(entry, self.student, self.arrival, self.origins, team=self.team)

    def given_to(self, student: str | None) -> Work:
        origins = tuple(replace(each, owner_on_roster=student) for each in self.origins)
        return replace(self, belongs_to=student, origins=origins)

    def with_id(self, id_: str) -> Work:
        return replace(self, entry=replace(self.entry, id=id_))

    def doubted(self, doubt: Note) -> Work:
        return replace(self, doubts=(*self.doubts, doubt))


def is_for_people(name: str) -> bool:
    """Whether a file is a write-up or a note, and so no code."""
    last = posixpath.basename(name)
    is_note = last.lower().endswith(".txt") and last.count(".") == 1  # unlike player.py.txt
    return is_note or is_document(last) or bool(PAPERWORK.fullmatch(last))


def refuse(problem: str, advice: str = "") -> NoReturn:
    """The items of an entry that cannot be played."""
    raise Unreadable(problem, advice=advice)
