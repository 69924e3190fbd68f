"""Whose is each submission? It is given to somebody only on certain evidence."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from cutcard.core.errors import ConfigError
from cutcard.core.notes import Note
from cutcard.core.text import suggest

from .names import index_of_teams, is_same_person, words_of
from .platforms import brightspace
from .platforms.moodle import Moodle
from .platforms.platform import GROUP
from .roster import Roster, Student
from .work import Work

_SAY_WHOSE = 'Say whose it is under `contestants`, as {{id: "{id}", belongs_to: ...}}'
_WHY_UNKNOWN = {
    "name_used_twice": "another submission has that name too",
    "roster_without_names": "the roster has no names; export it with them",
    "name_unmatched": "the name fits no one student of the roster",
}


def with_students(handed_in: Sequence[Work], roster: Roster) -> list[Work]:
    """The work, with an owner found for each whose id is not on the roster."""
    found = [_by_name(_by_its_whole_id(each, roster), roster) for each in handed_in]
    claims = Counter(each.student_id for each in found)
    return [
        _waiting(work, "name_used_twice", [now.student_id], roster)
        if now.belongs_to and not work.belongs_to and claims[now.student_id] > 1
        else now
        for work, now in zip(handed_in, found, strict=True)
    ]


def _by_its_whole_id(work: Work, roster: Roster) -> Work:
    """Without receipts, only the roster can tell where a Blackboard username begins."""
    longer = [id_ for each in work.origins for id_ in each.longer_ids if id_ in roster.by_key]
    return work if len(longer) != 1 or work.id in roster.by_key else work.with_id(longer[0])


def _by_name(work: Work, roster: Roster) -> Work:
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
    wording = "it is from {name}, but " + _WHY_UNKNOWN[code] + could_be + _SAY_WHOSE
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
            advice = (
                "Are they of one assignment? If it is for groups, say who is in which with "
                f"`teams`. Or else: {_SAY_WHOSE.format(id=next(iter(self._misnamed)))}"
            )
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
            wording = "it is from the group {group}; say who is in that with `teams`"
            doubt = Note.of("team_unknown", wording, group=name)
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
