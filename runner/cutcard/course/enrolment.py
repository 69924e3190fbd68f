"""Make the class list, by setting what was handed in against the roster and the teams."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cutcard.core.errors import ConfigError
from cutcard.core.notes import Note
from cutcard.programs.reading import SubmissionReader

from .class_list import ClassList, Member
from .names import loose, words_of
from .owners import Teams, with_students
from .platforms.canvas import Canvas
from .platforms.moodle import Worksheet, with_statuses
from .roster import Roster
from .team_sheets import Membership, read_teams, teams_on
from .teams import one_for_each_team
from .work import Work

FROM_ROSTER = "roster"


@dataclass(frozen=True)
class ClassFiles:
    league: Path | None
    roster: Path | None
    teams: Path | str | None  # a sheet, or FROM_ROSTER
    gradebook: Path | None  # which serves as the roster if there is none

    @property
    def sheets(self) -> list[Path]:
        return [x for x in (self.roster, self.teams, self.gradebook) if isinstance(x, Path)]


def read_class(
    work: Sequence[Work], files: ClassFiles, reader: SubmissionReader
) -> ClassList[Member]:
    """`work` has every contestant. `reader` tells whether team-mates handed in the same player."""
    try:
        return _read_class(work, files, reader)
    except ConfigError as error:
        if files.teams:
            raise
        # The same entrants play whoever they belong to, so only the marks have to wait.
        note = Note.of("class_unreadable", "{error}", error=str(error))
        return ClassList(tuple(work), notes=(note,), problem=error)


def _read_class(
    everything: Sequence[Work], files: ClassFiles, reader: SubmissionReader
) -> ClassList[Member]:
    work = [each for each in everything if not each.entry.builtin]
    roster_file = files.roster or files.gradebook
    roster = _read_roster(roster_file, work) if roster_file else None
    work = with_students(work, roster) if roster else work
    # Only Moodle's worksheet tells its groups and its lateness, whatever the roster is.
    worksheet = roster if roster and Worksheet.recognises(roster) else None
    if files.gradebook and files.gradebook != roster_file:
        book = Roster(files.gradebook, [each.student_id for each in work])
        worksheet = book if Worksheet.recognises(book) else worksheet

    membership = _read_membership(files, work, roster, worksheet)
    teams = dict(membership.teams) if membership else {}
    work = list(map(Teams(teams, worksheet or roster).with_team, work))
    _check_one_each(work, files)
    own = {each.student_id: each for each in work if not each.owned_by_team}
    teams |= {id_: each.team for id_, each in own.items() if each.team}
    notes = list(_unnamed_groups(work, roster) if roster else _roster_wanted(work, files))
    if membership:
        # Moodle itself says who has no group, so that is no slip of the teacher's.
        notes += membership.notes(own if files.teams else roster.by_key if roster else ())
    if worksheet:
        work = with_statuses(work, worksheet, teams, one_each=bool(files.teams))

    amended = iter(work)
    work = [each if each.entry.builtin else next(amended) for each in everything]
    if files.teams:
        work = one_for_each_team(work, reader, files.league)
    return ClassList(tuple(work), _members(work, teams, roster), roster, tuple(notes))


def _read_roster(file: Path, work: Sequence[Work]) -> Roster:
    origins = [origin for each in work for origin in each.origins]
    longer = [id_ for origin in origins for id_ in origin.longer_ids]
    roster = Roster(file, [*(each.id for each in work if not each.belongs_to), *longer])
    anonymous = any(origin.anonymous for origin in origins)
    if anonymous and not any(student.known_as for student in roster.students):
        raise ConfigError(
            f"the download is anonymous, so it cannot be matched to {file.name}. Download it again "
            "once Canvas shows the names; or grade without a roster, under the anonymous ids"
        )
    return roster


def _read_membership(
    files: ClassFiles, work: Sequence[Work], roster: Roster | None, worksheet: Roster | None
) -> Membership | None:
    if isinstance(files.teams, Path):
        return read_teams(files.teams, [each.student_id for each in work], roster)
    if files.teams != FROM_ROSTER:
        # A Moodle worksheet has a column of groups only where the assignment is for groups.
        return teams_on(worksheet) if worksheet else None
    membership = teams_on(roster) if roster else None
    if roster and not membership:
        raise roster.sheet.header_error("`teams: roster` needs a column titled Group")
    return membership


def _check_one_each(work: Sequence[Work], files: ClassFiles) -> None:
    for student, number in Counter(each.student_id for each in work).items():
        if number > 1:
            ids = " and ".join(each.id for each in work if each.student_id == student)
            advice = "keep one, or put one in the other's place with `replaces`"
            raise ConfigError(f"{files.league}: {ids} all belong to {student}; {advice}")


def _members(
    work: Sequence[Work], teams: Mapping[str, str], roster: Roster | None
) -> tuple[Member, ...]:
    members = {
        each.student_id: Member(each.student_id, each.student or "", each, each.team)
        for each in work
        if not each.entry.builtin and not each.owned_by_team
    }
    of_team = {each.team: each for each in reversed(work)}
    for id_, team in teams.items():
        members.setdefault(id_, Member(id_, "", of_team.get(team), team))
    if roster is None:
        return tuple(members.values())
    taken, enrolled = set(map(loose, [*members, *roster.by_key, *teams.values()])), []
    for student in roster.students:
        member = members.pop(student.key, Member(student.key, "", None))
        free = [id_ for id_ in student.other_ids if loose(id_) not in taken]
        own = tuple(id_ for id_ in free if len(roster.with_id(id_)) == 1)
        enrolled.append(replace(member, name=student.name or member.name, other_ids=own))
    return (*enrolled, *(replace(each, enrolled=False) for each in members.values()))


def _roster_wanted(work: Sequence[Work], files: ClassFiles) -> Iterator[Note]:
    if files.teams == FROM_ROSTER:
        yield Note.of("teams_without_roster", "`teams: roster` has no effect without a roster")
    if cut := [each for each in work if any(origin.longer_ids for origin in each.origins)]:
        wording = "without receipts or a roster, the username {id} may really be {whole}"
        yield Note.of("username_cut", wording, id=cut[0].id, whole=cut[0].origins[0].longer_ids[-1])


def _unnamed_groups(work: Sequence[Work], roster: Roster) -> Iterator[Note]:
    strange = [
        each.student
        for each in work
        if each.student and not each.team and each.origins
        if each.origins[0].platform == Canvas.name
        if (row := roster.by_key.get(each.id)) and row.name.isascii()
        if not any(word in each.student for word in words_of(row.name) or [""])
    ]
    if strange and len(roster.students) > len(work):
        yield Note.of(
            "names_like_groups",
            "the download has {names:3} where the roster has students' names. "
            "If those are groups, say who is in which with `teams`",
            names=strange,
        )
