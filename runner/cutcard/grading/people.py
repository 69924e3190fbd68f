"""Who is to be marked: the roster set against what was handed in."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from cutcard.core.errors import ConfigError
from cutcard.core.text import listing, suggest
from cutcard.course.directory import Directory
from cutcard.course.platforms.moodle import Moodle
from cutcard.course.roster import Matcher, Roster, loose
from cutcard.course.team_sheets import TeamNames
from cutcard.league.league import League

from .mark import Person
from .rubric.lateness import LatePolicy
from .rubric.rubric import Rubric


@dataclass(frozen=True)
class People:
    enrolled: list[Person]
    unmatched: list[Person]  # who handed something in, but are not on the roster
    warnings: list[str]
    other_ids: Mapping[str, list[str]] = field(default_factory=dict)  # each student's alone

    @property
    def everyone(self) -> list[Person]:
        return self.enrolled + self.unmatched

    @property
    def entrants(self) -> list[str]:
        """The ids of the submissions that are marked."""
        return list(dict.fromkeys(person.entry.id for person in self.everyone if person.entry))

    @cached_property
    def _teams(self) -> dict[str, list[Person]]:
        teams: dict[str, list[Person]] = {}
        for person in self.everyone:
            if person.team:
                teams.setdefault(person.team, []).append(person)
        return teams

    @cached_property
    def _ids(self) -> set[str]:
        return {person.id for person in self.everyone}

    @cached_property
    def ambiguous_teams(self) -> list[str]:
        """Those whose name is a student's id."""
        ids = set(map(loose, self._ids))
        return [team for team in self._teams if loose(team) in ids]

    def members(self, team: str) -> list[Person]:
        return self._teams.get(team, [])

    def names_of(self, person: Person) -> tuple[str, ...]:
        """What a sheet may call a student's work, the most particular first.

        The student's own ids and the team's name come first. The submission's id marks the end
        of those that surely mean this work, and team-mates' ids follow it.
        """
        names, entry = self.ids_of(person.id), person.entry
        if entry is None:
            return tuple(names)
        if person.team and person.team not in self.ambiguous_teams:
            names.append(person.team)
        names += self.ids_of(entry.student_id)
        if entry.id == entry.student_id or entry.id not in self._ids:  # or else it is another's
            names.append(entry.id)
        mates = [id_ for each in self.members(person.team or "") for id_ in self.ids_of(each.id)]
        return (*names, *(id_ for id_ in mates if id_ not in names))

    def ids_of(self, student: str) -> list[str]:
        return [student, *self.other_ids.get(student, ())]


def find_people(league: League, rubric: Rubric) -> People:
    everyone = _with_work(league)
    enrolled, warnings, directory = list(everyone), [], Directory([])
    if league.roster:
        roster = Roster(league.roster, everyone)
        if not any(person.entry and person.entry.doubts for person in everyone.values()):
            roster.check_matches(everyone)
        enrolled, warnings, directory = [], roster.warnings, Directory(roster.students)
        for student in roster.students:
            person = everyone.get(student.key) or Person(student.key, "", None)
            everyone[student.key] = replace(person, name=student.name or person.name)
            enrolled.append(student.key)
    if not everyone:
        raise ConfigError(f"{league.file}: there is nobody to mark; give `submissions`")

    other_ids = _other_ids(directory, {*everyone, *league.teams.values()})
    _adjust(everyone, rubric, other_ids, f"{league.file}: grading")
    _add_doubts(everyone, rubric.late)
    warnings += _unknown_lateness(everyone.values(), rubric.late)
    on_roster = [everyone.pop(id_) for id_ in enrolled]
    if everyone:
        warnings.append(f"these submissions match nobody on the roster: {listing(everyone)}")
    people = People(on_roster, list(everyone.values()), warnings, other_ids)
    if teams := people.ambiguous_teams:
        warnings.append(
            f"{listing(teams)} is both a team and a student's id. In sheets and extensions it "
            "means the student, so name such a team by one of its members"
        )
    return people


def _with_work(league: League) -> dict[str, Person]:
    entries = [each for each in league.contestants if each.ranked and not each.builtin]
    of_team = {each.team: each for each in reversed(entries)}
    people = {}
    for entry in entries:
        if not entry.owned_by_team:
            id_ = entry.student_id
            people[id_] = Person(id_, entry.student or "", entry, entry.team)
    for id_, team in league.teams.items():
        people.setdefault(id_, Person(id_, "", of_team.get(team), team))
    return people


def _other_ids(roster: Directory, taken: Collection[str]) -> dict[str, list[str]]:
    """Such as a login or an email, where it can mean nobody else."""
    others = set(map(loose, taken))
    return {
        student.key: [
            id_
            for id_ in student.other_ids
            if len(roster.with_id(id_)) == 1 and loose(id_) not in others
        ]
        for student in roster.students
    }


def _adjust(
    everyone: dict[str, Person], rubric: Rubric, other_ids: Mapping[str, list[str]], where: str
) -> None:
    ids = {each: id_ for id_ in everyone for each in (id_, *other_ids.get(id_, ()))}
    matcher = Matcher(ids)

    def identify(text: str, key: str) -> str:
        found = matcher.candidates(text)
        if len({ids[each] for each in found}) != 1:
            advice = f"it could be {' or '.join(found)}" if found else suggest(text, everyone)
            raise ConfigError(f"{where}.{key}: {text} is not one student's id; {advice}")
        return ids[found[0]]

    for text in rubric.excused:
        id_ = identify(text, "excused")
        everyone[id_] = replace(everyone[id_], excused=True)
    for text, override in rubric.overrides.items():
        id_ = identify(text, "overrides")
        if everyone[id_].excused:
            raise ConfigError(f"{where}: {id_} is both excused and overridden")
        if everyone[id_].override:
            raise ConfigError(f"{where}.overrides: {id_} has two; keep one")
        everyone[id_] = replace(everyone[id_], override=override)
    teams = TeamNames(person.team for person in everyone.values() if person.team)
    for text in rubric.reviewed:
        named = [] if matcher.candidates(text) else teams.candidates(text)
        members = [id_ for id_ in everyone if [everyone[id_].team] == named]
        for id_ in members or [identify(text, "reviewed")]:
            everyone[id_] = replace(everyone[id_], reviewed=True)
    for text, extension in rubric.late.extensions.items():
        named = [] if matcher.candidates(text) else teams.candidates(text)
        id_ = "" if len(named) == 1 else identify(text, "extensions")
        team = everyone[id_].team if id_ else named[0]
        for person in list(everyone.values()):
            if person.id == id_ or (team and person.team == team):
                everyone[person.id] = replace(person, extensions=(*person.extensions, extension))


def _add_doubts(everyone: dict[str, Person], late: LatePolicy) -> None:
    doubts: dict[str, list[str]] = {id_: [] for id_ in everyone}
    for id_, person in everyone.items():
        if entry := person.entry:
            doubts[id_] += [*entry.doubts, *late.doubts(entry, person.extensions)]
            for candidate in entry.candidates:
                if candidate in everyone and not everyone[candidate].entry:
                    doubts[candidate].append(f"{entry.id} may be its work")
    for id_, own in doubts.items():
        everyone[id_] = replace(everyone[id_], doubts=tuple(own))


def _unknown_lateness(everyone: Collection[Person], late: LatePolicy) -> Iterator[str]:
    entries = {each.entry.id: each.entry for each in everyone if each.entry}.values()
    # In a folder of the teacher's own, those who are not called late are on time.
    is_settled = any(map(late.knows_of, entries))
    unknown = [e for e in entries if not late.knows_of(e) and (e.origins or not is_settled)]
    if not (late.share and unknown):
        return
    ids, first = listing((each.id for each in unknown), 5), unknown[0]
    if first.submitted:
        yield "the download gives times, but nobody counts as late until you set `due`"
    elif any(origin.platform == Moodle.name for origin in first.origins):
        yield (
            f"there is no English Status for {ids}, so they count as on time; "
            "give Moodle's worksheet, in English"
        )
    else:
        yield (
            f"the submissions of {ids} do not say when they came; mark late ones with "
            "`late: true` or `days_late`"
        )
