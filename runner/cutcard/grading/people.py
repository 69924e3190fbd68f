"""Who is to be marked: the roster set against what was handed in."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

from cutcard.core.errors import ConfigError
from cutcard.core.text import listing, suggest
from cutcard.intake.roster import Matcher, Roster, loose
from cutcard.league.league import League
from cutcard.rubric.rubric import Rubric

from .marks import Person


@dataclass(frozen=True)
class People:
    enrolled: list[Person]
    unmatched: list[Person]  # who handed something in, but are not on the roster
    warnings: list[str]

    @property
    def everyone(self) -> list[Person]:
        return self.enrolled + self.unmatched

    @property
    def entrants(self) -> list[str]:
        """The ids of the submissions that are marked."""
        return list(dict.fromkeys(person.entry.id for person in self.everyone if person.entry))

    @cached_property
    def ambiguous_teams(self) -> list[str]:
        """Those whose name is a student's id."""
        ids = {loose(person.id) for person in self.everyone}
        teams = dict.fromkeys(person.team for person in self.everyone)
        return [team for team in teams if team and loose(team) in ids]

    def members(self, team: str) -> list[Person]:
        return [person for person in self.everyone if person.team == team]

    def names_of(self, person: Person) -> tuple[str, ...]:
        """What a sheet of marks may call a student's work, the most particular first."""
        if person.entry is None or person.team is None:
            return (person.id,)
        team = [] if person.team in self.ambiguous_teams else [person.team]
        members = [each.id for each in self.members(person.team)]
        return tuple(dict.fromkeys([person.id, person.entry.id, *team, *members]))


def find_people(league: League, rubric: Rubric) -> People:
    everyone = _with_work(league)
    enrolled, warnings = list(everyone), []
    if league.roster:
        roster = Roster(league.roster, everyone)
        roster.check_matches(everyone)
        enrolled, warnings = [], roster.warnings
        for student in roster.students:
            id_ = student.known_as or student.id
            person = everyone.get(id_) or Person(id_, "", None)
            everyone[id_] = replace(person, name=student.name or person.name)
            enrolled.append(id_)
    if not everyone:
        raise ConfigError(f"{league.file}: there is nobody to mark; give `submissions`")

    _adjust(everyone, rubric, f"{league.file}: grading")
    on_roster = [everyone.pop(id_) for id_ in enrolled]
    if everyone:
        warnings.append(f"these submissions match nobody on the roster: {listing(everyone)}")
    people = People(on_roster, list(everyone.values()), warnings)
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
            people[entry.id] = Person(entry.id, entry.student or "", entry, entry.team)
    for id_, team in league.teams.items():
        people.setdefault(id_, Person(id_, "", of_team.get(team), team))
    return people


def _adjust(everyone: dict[str, Person], rubric: Rubric, where: str) -> None:
    for text in rubric.excused:
        id_ = _identify(text, everyone, f"{where}.excused")
        everyone[id_] = replace(everyone[id_], excused=True)
    for text, override in rubric.overrides.items():
        id_ = _identify(text, everyone, f"{where}.overrides")
        if everyone[id_].excused:
            raise ConfigError(f"{where}: {id_} is both excused and overridden")
        everyone[id_] = replace(everyone[id_], override=override)
    teams = {person.team for person in everyone.values()}
    for text, extension in rubric.late.extensions.items():
        is_team = text in teams and text not in everyone
        id_ = "" if is_team else _identify(text, everyone, f"{where}.extensions")
        team = text if is_team else everyone[id_].team
        for person in list(everyone.values()):
            if person.id == id_ or (team and person.team == team):
                everyone[person.id] = replace(person, extensions=(*person.extensions, extension))


def _identify(text: str, ids: Collection[str], where: str) -> str:
    found = Matcher(ids).candidates(text)
    if len(found) != 1:
        advice = f"it could be {' or '.join(found)}" if found else suggest(text, ids)
        raise ConfigError(f"{where}: {text} is not one student's id; {advice}")
    return found[0]
