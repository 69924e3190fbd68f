"""Set a league's submissions against its roster: whose they are, and when they came."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from cutcard.core.errors import ConfigError
from cutcard.core.text import listing
from cutcard.course.directory import Directory
from cutcard.course.platforms import moodle
from cutcard.course.platforms.canvas import Canvas
from cutcard.course.roster import Roster, Student, words_of
from cutcard.course.team_sheets import Membership, read_teams, teams_on
from cutcard.programs.entry import Entry
from cutcard.store.records import Enrolled

from .league import FROM_ROSTER, League
from .owners import Teams, with_students
from .teams import one_entry_each

L = TypeVar("L", bound=League)


def enrol(league: L, roster_file: Path | None, gradebook: Path | None = None) -> L:
    """The league with each student's team, and with one entrant for each team that it names."""
    entries = [each for each in league.contestants if each.ranked and not each.builtin]
    roster = _read_roster(roster_file, entries) if roster_file else None
    directory = Directory(roster.students if roster else [])
    entries = with_students(entries, directory)
    # Only Moodle's worksheet tells its groups and its lateness, whatever the roster is.
    worksheet = roster if roster and moodle.Worksheet.recognises(roster) else None
    if gradebook and gradebook != roster_file:
        book = Roster(gradebook, [each.student_id for each in entries])
        worksheet = book if moodle.Worksheet.recognises(book) else worksheet

    membership = _read_membership(league, entries, roster, worksheet)
    teams = dict(membership.teams) if membership else {}
    entries = list(map(Teams(teams, worksheet or roster).with_team, entries))
    own = {each.student_id: each for each in entries if not each.owned_by_team}
    _check_one_each(entries, league)
    teams |= {id_: each.team for id_, each in own.items() if each.team}
    warnings = list(_doubts(league, entries, directory))
    if membership:
        # Moodle itself says who has no group, so that is no slip of the teacher's.
        warnings += membership.warnings(own if league.teams_from else directory.by_key)
    if worksheet:
        entries = _with_statuses(entries, worksheet, teams, bool(league.teams_from))

    amended = iter(entries)
    contestants = [next(amended) if e.ranked and not e.builtin else e for e in league.contestants]
    if league.teams_from:
        contestants = one_entry_each(contestants, league)
    return replace(
        league,
        contestants=tuple(contestants),
        roster=roster_file,
        teams=teams,
        enrolled=tuple(_enrolled(directory.students, contestants, teams)),
        warnings=(*league.warnings, *warnings),
    )


def _enrolled(
    students: Sequence[Student], entries: Sequence[Entry], teams: dict[str, str]
) -> Iterator[Enrolled]:
    own = {each.student_id: each.id for each in entries}
    of_team = {each.team: each.id for each in entries}
    for student in students:
        entrant = own.get(student.key) or of_team.get(teams.get(student.key, ""))
        yield Enrolled(student.key, student.name, entrant)


def _read_roster(file: Path, entries: Sequence[Entry]) -> Roster:
    origins = [origin for each in entries for origin in each.origins]
    longer = [id_ for origin in origins for id_ in origin.longer_ids]
    roster = Roster(file, [*(each.id for each in entries if not each.belongs_to), *longer])
    anonymous = any(origin.anonymous for origin in origins)
    if anonymous and not any(student.known_as for student in roster.students):
        raise ConfigError(
            f"the download is anonymous, so it cannot be matched to {file.name}. Download it again "
            "once Canvas shows the names; or grade without a roster, under the anonymous ids"
        )
    return roster


def _read_membership(
    league: League, entries: Sequence[Entry], roster: Roster | None, worksheet: Roster | None
) -> Membership | None:
    if isinstance(league.teams_from, Path):
        directory = Directory(roster.students if roster else [])
        return read_teams(league.teams_from, [each.student_id for each in entries], directory)
    if league.teams_from != FROM_ROSTER:
        # A Moodle worksheet has a column of groups only where the assignment is for groups.
        return teams_on(worksheet) if worksheet else None
    membership = teams_on(roster) if roster else None
    if roster and not membership:
        raise roster.sheet.error(roster.sheet.header, "`teams: roster` needs a column titled Group")
    return membership


def _check_one_each(entries: Sequence[Entry], league: League) -> None:
    for student, number in Counter(each.student_id for each in entries).items():
        if number > 1:
            ids = " and ".join(each.id for each in entries if each.student_id == student)
            advice = "keep one, or put one in the other's place with `replaces`"
            raise ConfigError(f"{league.file}: {ids} all belong to {student}; {advice}")


def _with_statuses(
    entries: Sequence[Entry], worksheet: Roster, teams: Mapping[str, str], one_each: bool
) -> list[Entry]:
    """The entries, with their lateness from Moodle's worksheet.

    With `one_each`, every member of a team has an entry, and each keeps its own lateness.
    """
    rows = {each.key: each for each in worksheet.students}
    members: dict[str | None, list[Student]] = {}
    for id_ in rows.keys() & teams.keys():
        members.setdefault(teams[id_], []).append(rows[id_])

    def owners(entry: Entry) -> list[Student]:
        if entry.team and (entry.owned_by_team or not one_each):
            return members.get(entry.team, [])
        return [rows[entry.student_id]] if entry.student_id in rows else []

    return [moodle.with_status(each, worksheet, owners(each)) for each in entries]


def _doubts(league: League, entries: Sequence[Entry], roster: Directory) -> Iterator[str]:
    if not roster.students:
        if league.teams_from == FROM_ROSTER:
            yield "`teams: roster` has no effect without a roster"
        if cut := [e for e in entries if any(origin.longer_ids for origin in e.origins)]:
            whole = cut[0].origins[0].longer_ids[-1]
            yield f"without receipts or a roster, the username {cut[0].id} may really be {whole}"
        return
    strange = [
        each.student
        for each in entries
        if each.student and not each.team and each.origins
        if each.origins[0].platform == Canvas.name
        if (row := roster.by_key.get(each.id)) and row.name.isascii()
        if not any(word in each.student for word in words_of(row.name) or [""])
    ]
    if strange and len(roster.students) > len(entries):
        yield (
            f"the download has {listing(strange, 3)} where the roster has students' names. "
            "If those are groups, say who is in which with `teams`"
        )
