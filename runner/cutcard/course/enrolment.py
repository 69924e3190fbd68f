"""Make the class list, by setting what was handed in against the roster and the teams."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from pathlib import Path

from cutcard.core.errors import ConfigError
from cutcard.core.notes import Note
from cutcard.core.text import listing
from cutcard.programs.entry import Entry
from cutcard.programs.intake.files import Submission, Unreadable, is_litter
from cutcard.programs.reading import SubmissionReader, content_of

from .class_list import ClassList, Member
from .grouping import gathered
from .names import loose, misnamed, words_of
from .owners import Teams, with_students
from .platforms.canvas import Canvas
from .platforms.moodle import Worksheet, with_statuses
from .roster import Roster
from .team_sheets import Membership, read_teams, teams_on
from .work import Work, is_for_people, refuse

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
    book = None
    if roster and files.gradebook and files.gradebook != roster_file:
        book = _read_gradebook(files.gradebook, work, roster)
    # Only Moodle's worksheet tells its groups and its lateness, whatever the roster is.
    worksheet = next((x for x in (book, roster) if x and Worksheet.recognises(x)), None)

    membership = _read_membership(files, work, roster, worksheet)
    teams = dict(membership.teams) if membership else {}
    work = Teams(teams, worksheet or roster).with_teams(work)
    _check_one_each(work, files)
    own = {each.student_id: each for each in work if not each.owned_by_team}
    teams |= {id_: each.team for id_, each in own.items() if each.team}
    notes = list(_unnamed_groups(work, roster) if roster else _roster_wanted(work))
    if membership:
        # Moodle itself says who has no group, so that is no slip of the teacher's.
        notes += membership.notes(own if files.teams else roster.by_key if roster else ())
    if worksheet:
        work = with_statuses(work, worksheet, teams, one_each=bool(files.teams))

    amended = iter(work)
    work = [each if each.entry.builtin else next(amended) for each in everything]
    if files.teams:
        of_team = gathered((each.team, each) for each in work)
        work = [each for each in work if not each.team or each is of_team[each.team][0]]
        work = [_of_the_team(of_team[x.team], reader, files.league) if x.team else x for x in work]
    problem = None
    if files.teams == FROM_ROSTER and not roster:
        problem = ConfigError(f"{files.league}: `teams: roster` needs a `roster` or --gradebook")
    return ClassList(tuple(work), _members(work, teams, roster), roster, tuple(notes), problem)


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


def _read_gradebook(file: Path, work: Sequence[Work], roster: Roster) -> Roster:
    """One that is not the roster too. A mark must not go to a row that has another's name."""
    known = {each.student_id: each.student or "" for each in work if not each.belongs_to}
    known |= {key: each.name or known.get(key, "") for key, each in roster.by_key.items()}
    book = Roster(file, {*known, *(each.student_id for each in work)})
    if ids := misnamed({key: each.name for key, each in book.by_key.items()}, known):
        advice = "Export it again, or mend the roster"
        book.refuse_names({id_: known[id_] for id_ in ids}, "the class's", advice)
    return book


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
    for student, ids in gathered((each.student_id, each.id) for each in work).items():
        if len(ids) > 1:
            advice = "keep one, or put one in the other's place with `replaces`"
            listed = " and ".join(ids)
            raise ConfigError(f"{files.league}: {listed} all belong to {student}; {advice}")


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


def _roster_wanted(work: Sequence[Work]) -> Iterator[Note]:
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
        advice = "If those are groups, say who is in which with `teams`"
        wording = "the download has {names:3} where the roster has students' names. " + advice
        yield Note.of("names_like_groups", wording, names=strange)


def _of_the_team(handed_in: list[Work], reader: SubmissionReader, file: Path | None) -> Work:
    chosen = [each for each in handed_in if each.chosen]
    if len(chosen) > 1:
        both = " and ".join(each.id for each in chosen)
        raise ConfigError(f"{file}: {both} are both `chosen` for {chosen[0].team}; keep one")
    origins = tuple(origin for each in handed_in for origin in each.origins)
    if chosen or len(handed_in) == 1:
        return replace((chosen or handed_in)[0], origins=origins)

    players = {each.id: _player_in(each.entry, reader) for each in handed_in}
    with_player = [each for each in handed_in if players[each.id]] or handed_in[:1]
    work = replace(min(with_player, key=_lateness), origins=origins)
    if len({players[each.id] for each in with_player}) > 1:
        ids = [each.id for each in with_player]
        problem = f"{listing(ids)} handed in different work for their team"
        advice = f'; choose one under `contestants`, such as {{id: "{ids[0]}", chosen: true}}'
        return replace(work, entry=replace(work.entry, items=partial(refuse, problem, advice)))
    return replace(work, from_team_mates=tuple(x.entry for x in handed_in if x.id != work.id))


def _player_in(entry: Entry, reader: SubmissionReader) -> str | None:
    """Equal for the same player. None where a member handed in only a report or a note."""
    submission = Submission()
    try:
        if all(is_for_people(item.name) or is_litter(item.name) for item in entry.items()):
            return None
        reader.read(entry, submission)
    except (Unreadable, OSError):
        return entry.id  # and so unlike any other
    files = submission.files
    code = b"\n".join(data for name, data in files.items() if not is_for_people(name))
    return content_of({n: files[n] for n in files if not is_for_people(n) or _names(code, n)})


def _names(code: bytes, file: str) -> bool:
    """Whether the code may read this file, by its name or by a name that it puts together."""
    stem, suffix = posixpath.splitext(posixpath.basename(file))
    return any(word.encode() in code for word in (stem, suffix) if word)


def _lateness(work: Work) -> tuple[bool, timedelta, float]:
    arrival = work.arrival
    when = arrival.submitted.timestamp() if arrival.submitted else 0
    return bool(arrival.late), arrival.late_by or timedelta(0), when
