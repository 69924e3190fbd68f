"""Make the class list, by setting what was handed in against the roster and the teams.

A submission is given to somebody only on certain evidence.
"""

import posixpath
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
from pathlib import Path

from cutcard.core.text import ConfigError, Note, listing, suggest, worded
from cutcard.programs.entry import Entry
from cutcard.programs.intake.files import Submission, Unreadable, is_litter
from cutcard.programs.reading import SubmissionReader, content_of

from .class_list import ClassList, Member, Work, is_for_people, refuse
from .grouping import gathered
from .names import index_of_teams, is_same_person, loose, misnamed, words_of
from .platforms import brightspace
from .platforms.canvas import Canvas
from .platforms.moodle import Moodle, Worksheet, with_statuses
from .platforms.platform import GROUP
from .roster import Roster, Student
from .team_sheets import Membership, read_teams, teams_on

FROM_ROSTER = "roster"
_SAY_WHOSE = 'Say whose it is under `contestants`, as {{id: "{id}", belongs_to: ...}}'


@dataclass(frozen=True)
class ClassFiles:
    league: Path | None
    roster: Path | None
    teams: Path | str | None  # a sheet, or FROM_ROSTER
    gradebook: Path | None  # which serves as the roster if there is none

    @property
    def sheets(self) -> list[Path]:
        return [x for x in (self.roster, self.teams, self.gradebook) if isinstance(x, Path)]


def read_class(work: list[Work], files: ClassFiles, reader: SubmissionReader) -> ClassList[Member]:
    """`work` has every contestant. `reader` tells whether team-mates handed in the same player."""
    try:
        return _read_class(work, files, reader)
    except ConfigError as error:
        if files.teams:
            raise
        # The same entrants play whoever they belong to, so only the marks have to wait.
        note = Note.of("class_unreadable", error=str(error))
        return ClassList(tuple(work), notes=(note,), problem=error)


def _read_class(
    everything: Sequence[Work], files: ClassFiles, reader: SubmissionReader
) -> ClassList[Member]:
    work = [each for each in everything if not each.entry.builtin]
    roster_file = files.roster or files.gradebook
    roster = _read_roster(roster_file, work) if roster_file else None
    work = list(with_students(work, roster)) if roster else work
    book = None
    if roster and files.gradebook and files.gradebook != roster_file:
        book = _read_gradebook(files.gradebook, work, roster)
    # Only Moodle's worksheet tells its groups and its lateness, whatever the roster is.
    worksheet = next((x for x in (book, roster) if x and Worksheet.recognises(x)), None)

    membership = _read_membership(files, work, roster, worksheet)
    teams = dict(membership.teams) if membership else {}
    work = Teams(teams, worksheet or roster).with_teams(work)
    for student, ids in gathered((each.student_id, each.id) for each in work).items():
        if len(ids) > 1:
            message = worded("one_owner", ids=" and ".join(ids), student=student)
            raise ConfigError(f"{files.league}: {message}")
    own = {each.student_id: each for each in work if not each.owned_by_team}
    teams |= {id_: each.team for id_, each in own.items() if each.team}
    notes = list(_unnamed_groups(work, roster) if roster else _roster_wanted(work))
    if membership:
        # Moodle itself says who has no group, so that is no slip of the teacher's.
        notes += membership.notes(own if files.teams else roster.by_key if roster else ())
    if worksheet:
        work = list(with_statuses(work, worksheet, teams, one_each=bool(files.teams)))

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
        raise ConfigError(worded("anonymous", file=file.name))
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


def _members(work: list[Work], teams: dict[str, str], roster: Roster | None) -> tuple[Member, ...]:
    own = [each for each in work if not each.entry.builtin and not each.owned_by_team]
    members = {x.student_id: Member(x.student_id, x.student or "", x, x.team) for x in own}
    of_team = {each.team: each for each in reversed(work)}
    for id_, team in teams.items():
        members.setdefault(id_, Member(id_, "", of_team.get(team), team))
    if roster is None:
        return tuple(members.values())
    taken, enrolled = set(map(loose, [*members, *roster.by_key, *teams.values()])), []
    for student in roster.students:
        member = members.pop(student.key, Member(student.key, "", None))
        free = [id_ for id_ in student.other_ids if loose(id_) not in taken]
        sure = tuple(id_ for id_ in free if len(roster.with_id(id_)) == 1)
        enrolled.append(replace(member, name=student.name or member.name, other_ids=sure))
    return (*enrolled, *(replace(each, enrolled=False) for each in members.values()))


def _roster_wanted(work: Sequence[Work]) -> Iterator[Note]:
    if cut := [each for each in work if any(origin.longer_ids for origin in each.origins)]:
        yield Note.of("username_cut", id=cut[0].id, whole=cut[0].origins[0].longer_ids[-1])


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
        yield Note.of("names_like_groups", names=strange)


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


def with_students(handed_in: Sequence[Work], roster: Roster) -> Iterator[Work]:
    """The work, with an owner found for each whose id is not on the roster."""
    found = [_with_owner(each, roster) for each in handed_in]
    claims = Counter(each.student_id for each in found)
    for work, now in zip(handed_in, found, strict=True):
        is_contested = now.belongs_to and not work.belongs_to and claims[now.student_id] > 1
        yield _waiting(work, "name_used_twice", [now.student_id], roster) if is_contested else now


def _with_owner(work: Work, roster: Roster) -> Work:
    # Without receipts, only the roster can tell where a Blackboard username begins.
    longer = [id_ for each in work.origins for id_ in each.longer_ids if id_ in roster.by_key]
    work = work if len(longer) != 1 or work.id in roster.by_key else work.with_id(longer[0])
    if told := work.belongs_to:  # as the teacher typed it, which may yet be a team's name
        keys = [told] if told in roster.by_key else roster.with_id(told) or roster.named(told)
        return work.given_to(keys[0]) if len(keys) == 1 else work
    if not any(each.by_name and not each.group for each in work.origins):
        return work
    keys, is_certain = brightspace.owners(work.student or "", roster)
    if is_certain:
        return work.given_to(keys[0])
    has_names = any(each.name for each in roster.students)
    return _waiting(work, "name_unmatched" if has_names else "roster_without_names", keys, roster)


def _waiting(work: Work, code: str, candidates: Sequence[str], roster: Roster) -> Work:
    could_be = ". It may be that of {students:5}. " if candidates else ". "
    wording = "it is from {name}, but " + worded(code) + could_be + _SAY_WHOSE
    students = roster.described(candidates)
    doubt = Note.of(code, wording, name=work.student, students=students, id=work.id)
    return replace(work, candidates=tuple(candidates[:5])).doubted(doubt)


class Teams:
    """Finds the team of each submission."""

    def __init__(self, teams: Mapping[str, str], roster: Roster | None) -> None:
        self._teams, self._roster = teams, roster
        self._names = index_of_teams(teams.values())
        self._misnamed: dict[str, str] = {}  # the download's names, where they are others'

    def with_teams(self, handed_in: Sequence[Work]) -> list[Work]:
        work = list(map(self._with_team, handed_in))
        if self._roster and self._misnamed:
            say_whose = _SAY_WHOSE.format(id=next(iter(self._misnamed)))
            advice = worded("misnamed", say_whose=say_whose)
            self._roster.refuse_names(self._misnamed, "the download's", advice)
        return work

    def _with_team(self, work: Work) -> Work:
        student = self._roster.by_key.get(work.student_id) if self._roster else None
        is_students = student is not None or work.student_id in self._teams
        origin, name = work.origins[0] if work.origins else None, work.student or ""
        is_moodles = origin is not None and origin.platform == Moodle.name
        agrees = student is not None and is_same_person(name, student.name)
        if work.belongs_to:
            if not is_students:
                return self._as_told(work, work.belongs_to)
        elif origin and origin.group:
            return self._of_team(work, origin.group)
        elif is_moodles and not agrees and self._names.find(name):
            return self._of_team(work, name)
        elif not is_students and not is_moodles and self._names.find(work.id):
            return self._of_team(work, work.id)
        elif student and origin and not agrees and self._is_anothers(name, student, is_moodles):
            self._misnamed[work.id] = name
        return replace(work, team=self._teams.get(work.student_id, work.team))

    def _as_told(self, work: Work, told: str) -> Work:
        if len(self._names.find(told)) == 1:
            return self._of_team(replace(work, belongs_to=None), told)
        if self._roster:
            advice = suggest(told, [*self._roster.by_key, *self._teams.values()])
            raise ConfigError(f"{work.id} belongs to {told}, who is not one student; {advice}")
        return work

    def _of_team(self, work: Work, name: str) -> Work:
        if work.origins and (origin := work.origins[0]).platform == Moodle.name:
            # The folder's number is no participant's, though one may have it too.
            work = work.with_id(f"{GROUP}{origin.owner}")
            work = replace(work, origins=(replace(origin, group=name),))
        teams = self._names.find(name)
        if len(teams) == 1:
            return replace(work, team=teams[0], owned_by_team=True)
        if teams:
            wording = "it may be the work of {teams:or}. " + _SAY_WHOSE
            doubt = Note.of("team_ambiguous", wording, teams=teams, id=work.id)
        else:
            doubt = Note.of("team_unknown", group=name)
        members = tuple(id_ for id_, team in self._teams.items() if team in teams)
        return replace(work, candidates=members).doubted(doubt)

    def _is_anothers(self, name: str, student: Student, is_moodles: bool) -> bool:
        assert self._roster
        words = words_of(name)
        if not student.name or not words or words == words_of(self._roster.prefix):
            return False  # the marking is blind
        if is_moodles and set(words).isdisjoint(words_of(student.name)):
            return True
        near = {key for word in (*words, "".join(words)) for key in self._roster.words.find(word)}
        return any(is_same_person(name, self._roster.by_key[key].name) for key in near)
