"""Whose is each submission? It is given to somebody only on certain evidence."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from cutcard.core.errors import ConfigError
from cutcard.core.text import listing, suggest
from cutcard.course.directory import Directory, described, is_same_person
from cutcard.course.platforms import brightspace
from cutcard.course.platforms.moodle import Moodle
from cutcard.course.platforms.uploads import GROUP
from cutcard.course.roster import Roster, Student, words_of
from cutcard.course.team_sheets import TeamNames
from cutcard.programs.entry import Entry


def with_students(entries: Sequence[Entry], roster: Directory) -> list[Entry]:
    """The entries, with an owner found for those whose ids are not on the roster."""
    found = [_by_name(_by_its_whole_id(each, roster), roster) for each in entries]
    claims = Counter(each.student_id for each in found)
    return [
        _waiting(entry, [roster.by_key[now.student_id]], "another submission has that name too")
        if now.belongs_to and not entry.belongs_to and claims[now.student_id] > 1
        else now
        for entry, now in zip(entries, found, strict=True)
    ]


def _by_its_whole_id(entry: Entry, roster: Directory) -> Entry:
    """Without receipts, only the roster can tell where a Blackboard username begins."""
    longer = [id_ for each in entry.origins for id_ in each.longer_ids if id_ in roster.by_key]
    is_whole = len(longer) != 1 or entry.id in roster.by_key
    return entry if is_whole else replace(entry, id=longer[0])


def _by_name(entry: Entry, roster: Directory) -> Entry:
    if entry.belongs_to:  # as the teacher typed it, which may yet be a team's name
        told = [roster.by_key[entry.belongs_to]] if entry.belongs_to in roster.by_key else []
        told = told or roster.with_id(entry.belongs_to) or roster.named(entry.belongs_to)
        return _given_to(told[0].key if len(told) == 1 else entry.belongs_to, entry)
    if not roster.students or not any(each.by_name and not each.group for each in entry.origins):
        return entry
    students, is_certain = brightspace.owners(entry.student or "", roster)
    if is_certain:
        return _given_to(students[0].key, entry)
    if not any(each.name for each in roster.students):
        return _waiting(entry, students, "the roster has no names; export it with them")
    return _waiting(entry, students, "the name fits no one student of the roster")


def _given_to(student: str, entry: Entry) -> Entry:
    origins = tuple(replace(origin, owner_on_roster=student) for origin in entry.origins)
    return replace(entry, belongs_to=student, origins=origins)


def _waiting(entry: Entry, students: Sequence[Student], why: str) -> Entry:
    could_be = f" It may be that of {listing(described(students), 5)}." if students else ""
    doubt = f"it is from {entry.student}, but {why}.{could_be} {_advice(entry)}"
    candidates = tuple(each.key for each in students[:5])
    return replace(entry, doubts=(*entry.doubts, doubt), candidates=candidates)


def _advice(entry: Entry) -> str:
    return f'Say whose it is under `contestants`, as {{id: "{entry.id}", belongs_to: ...}}'


class Teams:
    """Finds the team of each submission."""

    def __init__(self, teams: Mapping[str, str], roster: Roster | None) -> None:
        self._teams, self._roster = teams, roster
        self._names = TeamNames(teams.values())
        self._students = Directory(roster.students if roster else [])

    def with_team(self, entry: Entry) -> Entry:
        student, origin = self._students.by_key.get(entry.student_id), [*entry.origins, None][0]
        is_students = student is not None or entry.student_id in self._teams
        platform, name = origin.platform if origin else None, entry.student or ""
        agrees = student is not None and is_same_person(name, student.name)
        if entry.belongs_to:
            if not is_students:
                return self._as_told(entry)
        elif origin and origin.group:
            return self._of_team(entry, origin.group)
        elif origin and platform == Moodle.name and not agrees and self._names.candidates(name):
            return self._of_team(entry, name)
        elif not is_students and platform != Moodle.name and self._names.candidates(entry.id):
            return self._of_team(entry, entry.id)
        elif student and student.name and origin and not agrees:
            self._check_name(entry, student, is_moodles=platform == Moodle.name)
        return replace(entry, team=self._teams.get(entry.student_id, entry.team))

    def _as_told(self, entry: Entry) -> Entry:
        told = entry.belongs_to or ""
        if len(self._names.candidates(told)) == 1:
            return self._of_team(replace(entry, belongs_to=None), told)
        if self._roster:
            advice = suggest(told, [*self._students.by_key, *self._teams.values()])
            raise ConfigError(f"{entry.id} belongs to {told}, who is not one student; {advice}")
        return entry

    def _of_team(self, entry: Entry, name: str) -> Entry:
        if entry.origins and (origin := entry.origins[0]).platform == Moodle.name:
            # The folder's number is no participant's, though one may have it too.
            id_ = f"{GROUP}{origin.owner}"
            entry = replace(entry, id=id_, origins=(replace(origin, group=name),))
        teams = self._names.candidates(name)
        if len(teams) == 1:
            return replace(entry, team=teams[0], owned_by_team=True)
        if teams:
            doubt = f"it may be the work of {' or '.join(teams)}. {_advice(entry)}"
        else:
            doubt = f"it is from the group {name}; say who is in that with `teams`"
        members = tuple(id_ for id_, team in self._teams.items() if team in teams)
        return replace(entry, doubts=(*entry.doubts, doubt), candidates=members)

    def _check_name(self, entry: Entry, student: Student, is_moodles: bool) -> None:
        assert self._roster
        name = entry.student or ""
        if not words_of(name) or words_of(name) == words_of(self._roster.prefix):
            return  # the marking is blind
        is_anothers = self._students.bearing(name)
        if is_anothers or (is_moodles and set(words_of(name)).isdisjoint(words_of(student.name))):
            raise self._roster.sheet.error(
                student.rows[0],
                f"{entry.id} is {student.name} here, but the download's {entry.id} is {name}. Are "
                "they of one assignment? If it is for groups, say who is in which with `teams`. "
                f"Or else: {_advice(entry)}",
            )
