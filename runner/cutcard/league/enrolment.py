"""Set a league's submissions against its roster: whose they are, and when they came."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from cutcard.core.errors import ConfigError
from cutcard.core.text import listing
from cutcard.intake.entry import Entry
from cutcard.intake.roster import Roster, Student, loose, words_of
from cutcard.intake.team_sheets import TEAM_TITLES, read_teams, team_key, team_named
from cutcard.intake.times import REST_OF_A_MINUTE, read_span
from cutcard.store.records import Enrolled

from .entries import GROUP
from .league import FROM_ROSTER, League
from .teams import one_entry_each

_LATE = re.compile(r"(\d[\w ]{0,40}) late\b")
_MOODLES_STATUS = re.compile(r"Submitted for grading|No submission|Draft|Reopened", re.IGNORECASE)


def enrol(league: League, roster_file: Path | None, gradebook: Path | None = None) -> League:
    """The league with each student's team, and with one entrant for each team that it names."""
    entries = [each for each in league.contestants if each.ranked and not each.builtin]
    roster = _read_roster(roster_file, entries) if roster_file else None
    students = roster.students if roster else []
    entries = [_by_its_whole_id(each, students) for each in entries]
    # Only Moodle's worksheet tells its groups and its lateness, whatever the roster is.
    worksheet = roster
    if gradebook and gradebook != roster_file:
        book = Roster(gradebook, [each.id for each in entries])
        worksheet = book if book.prefix else roster
    teams, warnings = _read_membership(league, entries, roster if league.teams_from else worksheet)
    names = {team_key(team): team for team in teams.values()}
    entries = [_whose(each, worksheet, teams, names) for each in entries]
    teams |= {each.id: each.team for each in entries if each.team and not each.owned_by_team}
    if worksheet and worksheet.prefix:
        entries = [_with_moodles_lateness(each, worksheet, teams) for each in entries]
        unread = [each.id for each in entries if each.late is None and each.origins]
        if 0 < len(unread) < len(entries):
            name = worksheet.sheet.path.name
            warnings.append(f"{name} has no English Status for {listing(unread)}, so none is late")
    warnings += _doubts(entries, roster)

    amended = iter(entries)
    contestants = [next(amended) if e.ranked and not e.builtin else e for e in league.contestants]
    if league.teams_from:
        contestants = one_entry_each(contestants, league)
    return replace(
        league,
        contestants=tuple(contestants),
        roster=roster_file,
        teams=teams,
        enrolled=tuple(_enrolled(students, contestants, teams)),
        warnings=(*league.warnings, *warnings),
    )


def _enrolled(
    students: Sequence[Student], entries: Sequence[Entry], teams: dict[str, str]
) -> Iterator[Enrolled]:
    ids, of_team = {each.id for each in entries}, {each.team: each.id for each in entries}
    for student in students:
        id_ = student.known_as or student.id
        yield Enrolled(id_, student.name, id_ if id_ in ids else of_team.get(teams.get(id_, "")))


def _read_roster(file: Path, entries: Sequence[Entry]) -> Roster:
    longer = [id_ for each in entries for origin in each.origins for id_ in origin.longer_ids]
    roster = Roster(file, [*(each.id for each in entries), *longer])
    anonymous = any(origin.anonymous for each in entries for origin in each.origins)
    if anonymous and not any(student.known_as for student in roster.students):
        raise ConfigError(
            f"the download is anonymous, so it cannot be matched to {file.name}. Download it again "
            "once Canvas shows the names; or grade without a roster, under the anonymous ids"
        )
    return roster


def _by_its_whole_id(entry: Entry, students: Sequence[Student]) -> Entry:
    """Without receipts, only the roster can tell where a Blackboard username begins."""
    known = {each.known_as for each in students}
    longer = [id_ for origin in entry.origins for id_ in origin.longer_ids if id_ in known]
    return replace(entry, id=longer[0]) if len(longer) == 1 and entry.id not in known else entry


def _read_membership(
    league: League, entries: Sequence[Entry], roster: Roster | None
) -> tuple[dict[str, str], list[str]]:
    if isinstance(league.teams_from, Path):
        ids = [each.id for each in entries]
        return read_teams(league.teams_from, ids, roster.students if roster else ())
    asked = league.teams_from == FROM_ROSTER
    # A Moodle worksheet has this column only where the assignment is for groups.
    if roster is None or not (asked or roster.prefix):
        return {}, ["`teams: roster` has no effect without a roster"] if asked else []
    cells = {each.known_as or each.id: roster.cell(each, *TEAM_TITLES) for each in roster.students}
    if asked and None in cells.values():
        raise roster.sheet.error(roster.sheet.header, "`teams: roster` needs a column titled Group")
    spellings: dict[str, str] = {}
    named = {id_: team for id_, cell in cells.items() if (team := team_named(cell))}
    return {id_: spellings.setdefault(team_key(team), team) for id_, team in named.items()}, []


def _whose(
    entry: Entry, roster: Roster | None, teams: dict[str, str], names: dict[str, str]
) -> Entry:
    students = roster.students if roster else []
    row = next((each for each in students if each.known_as == entry.id), None)
    platform = entry.origins[0].platform if entry.origins else None
    name = entry.student or ""
    agrees = row is not None and _same_person(name, row.name)

    if platform == "Moodle" and not agrees and team_key(name) in names:
        # The folder is a group's, and its number is no participant's, though one may have it too.
        number = entry.origins[0].owner
        return replace(entry, id=f"{GROUP}{number}", team=names[team_key(name)], owned_by_team=True)
    if row is None and entry.id not in teams and team_key(entry.id) in names:
        return replace(entry, team=names[team_key(entry.id)], owned_by_team=True)
    if roster and row and row.name and not agrees and platform in ("Moodle", "Canvas"):
        is_blind = words_of(name) == words_of(roster.prefix) or not words_of(name)
        is_anothers = any(_same_person(name, each.name) for each in students)
        is_strange = platform == "Moodle" and set(words_of(name)).isdisjoint(words_of(row.name))
        if not is_blind and (is_anothers or is_strange):
            raise roster.sheet.error(
                row.rows[0],
                f"{entry.id} is {row.name} here, but the download's {entry.id} is {name}. Are they "
                "of one assignment? If it is for groups, say who is in which with `teams`",
            )
    return replace(entry, team=teams.get(entry.id, entry.team))


def _same_person(in_download: str, in_roster: str) -> bool:
    """Moodle may put a group or a username in front, and Canvas runs the words together."""
    ours, theirs = words_of(in_download), words_of(in_roster)
    if not ours or not theirs:
        return False
    return set(theirs) <= set(ours) or "".join(ours) == "".join(theirs)


def _with_moodles_lateness(entry: Entry, roster: Roster, teams: dict[str, str]) -> Entry:
    if entry.late is not None or entry.late_by is not None:
        return entry
    owners = {id_ for id_, team in teams.items() if team == entry.team} | {entry.id}
    rows = [each for each in roster.students if (each.known_as or each.id) in owners]
    statuses = [roster.cell(each, "status") or "" for each in rows]
    spans = [_late_by(status) for status in statuses if _MOODLES_STATUS.match(status)]
    if not spans:
        return entry
    return replace(entry, late=bool(min(spans)), late_by=min(spans))


def _late_by(status: str) -> timedelta:
    """Moodle counts from the start of the deadline's minute, and we from its end."""
    found = _LATE.search(status)
    span = read_span(found[1]) if found else None
    return max((span or timedelta(0)) - REST_OF_A_MINUTE, timedelta(0))


def _doubts(entries: Sequence[Entry], roster: Roster | None) -> Iterator[str]:
    if roster is None:
        if cut := [e for e in entries if any(origin.longer_ids for origin in e.origins)]:
            whole = cut[0].origins[0].longer_ids[-1]
            yield f"without receipts or a roster, the username {cut[0].id} may really be {whole}"
        return
    rows = {loose(each.id): each for each in roster.students}
    strange = [
        each.student
        for each in entries
        if each.student and not each.team and each.origins and each.origins[0].platform == "Canvas"
        if (row := rows.get(loose(each.id))) and row.name.isascii()
        if not any(word in each.student for word in words_of(row.name) or [""])
    ]
    if strange and len(rows) > len(entries):
        yield (
            f"the download has {listing(strange, 3)} where the roster has students' names. "
            "If those are groups, say who is in which with `teams`"
        )
