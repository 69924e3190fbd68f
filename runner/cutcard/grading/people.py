"""Who is to be marked: the roster set against what was handed in."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from cutcard.core.errors import ConfigError
from cutcard.core.text import suggest
from cutcard.intake.roster import Matcher, Roster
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
    def handed_in(self) -> list[str]:
        return [person.id for person in self.everyone if person.entry]


def find_people(league: League, rubric: Rubric, roster_file: Path | None) -> People:
    entries = {each.id: each for each in league.contestants if each.ranked and not each.builtin}
    everyone = {id_: Person(id_, entry.student or "", entry) for id_, entry in entries.items()}
    enrolled, warnings = list(everyone), []
    if roster_file:
        roster = Roster(roster_file, entries)
        roster.check_matches(entries)
        enrolled, warnings = [], roster.warnings
        for student in roster.students:
            id_ = student.known_as or student.id
            person = everyone.get(id_) or Person(id_, "", None)
            everyone[id_] = replace(person, name=student.name or person.name)
            enrolled.append(id_)
    if not everyone:
        raise ConfigError(f"{league.file}: there is nobody to mark; give `submissions`")

    for text in rubric.excused:
        id_ = _identify(text, everyone, f"{league.file}: grading.excused")
        everyone[id_] = replace(everyone[id_], excused=True)
    for text, override in rubric.overrides.items():
        id_ = _identify(text, everyone, f"{league.file}: grading.overrides")
        if everyone[id_].excused:
            raise ConfigError(f"{league.file}: grading: {id_} is both excused and overridden")
        everyone[id_] = replace(everyone[id_], override=override)

    on_roster = [everyone.pop(id_) for id_ in enrolled]
    if everyone:
        warnings.append(f"these submissions match nobody on the roster: {', '.join(everyone)}")
    return People(on_roster, list(everyone.values()), warnings)


def _identify(text: str, ids: Collection[str], where: str) -> str:
    found = Matcher(ids).candidates(text)
    if len(found) != 1:
        advice = f"it could be {' or '.join(found)}" if found else suggest(text, ids)
        raise ConfigError(f"{where}: {text} is not one student's id; {advice}")
    return found[0]
