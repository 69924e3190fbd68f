"""Put each student's evidence before the rubric, and gather what the teacher should know."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial

from cutcard.core.errors import ConfigError
from cutcard.core.notes import Note
from cutcard.league.scoring.standings import Standing, rank
from cutcard.league.scoring.summary import Summary

from . import history
from .assignment import Assignment
from .flags.matches import flags_of
from .flags.reviews import Reviews
from .mark import Grade, grade_of
from .people import People, Person
from .results import Results
from .rubric.criterion import Criterion, Evidence
from .rubric.rubric import Rubric


def evidence_for(
    id_: str,
    names: tuple[str, ...],
    criterion: Criterion,
    rubric: Rubric,
    summary: Summary,
    standings: Callable[[], Mapping[str, Standing]],
    team: str | None = None,
) -> Evidence:
    scoring = criterion.scoring or summary.scoring
    estimates = summary.estimates[criterion.measure(summary.scoring)]
    references = {
        each.id: criterion.counted.on_deals_of(estimates[id_], estimates[each.id], scoring)
        for each in rubric.references
    }
    return Evidence(
        id=id_,
        tally=summary.tallies[id_],
        estimate=estimates[id_],
        references=references,
        deals=summary.league.deals,
        scoring=scoring,
        unit=scoring.unit(summary.league.unit),
        names=names,
        standings=standings,
        counted=criterion.counted,
        team=team,
    )


def places(summary: Summary) -> dict[str, Standing]:
    rows = rank(summary).standings
    if any(row.group > 1 for row in rows):
        raise ConfigError("`rank` cannot be marked, since some groups of players never met")
    if summary.contest:  # which is played once, and says nothing of how it might have gone
        ids = [row.id for row in rows]
        return {x.id: replace(x, tied_with=(*ids[:n], *ids[n + 1 :])) for n, x in enumerate(rows)}
    return {row.id: row for row in rows}


class Marker:
    def __init__(self, league: Assignment, people: People, results: Results) -> None:
        self._league, self._people, self._results = league, people, results
        self._rubric, self._summary, store = results.rubric, results.summary, results.store
        self._flags: dict[str, list[Note]] = defaultdict(list)  # by entrant
        for flag in flags_of(people.entrants, league.game, self._summary, store):
            self._flags[flag.subject].append(flag)
        self.reviews = Reviews(store, self._summary)
        self._stale = history.stale_overrides(store, self._summary, people.everyone)
        self._standings = cache(lambda: places(self._summary))
        self._strangers = {each.id for each in people.unmatched}
        self.grades = {
            each.id: self._grade(each, partial(self.reviews.unsettled, each))
            for each in people.everyone
        }

    def grade_of_team(self, team: str) -> Grade:
        """A team's grade, without anything that is one member's own, so that all may see it."""
        grade, *others = (
            self._grade(replace(member, excused=False, override=None), _none)
            for member in self._people.members(team)
        )
        shared = tuple(x for x in grade.criteria if all(x in each.criteria for each in others))
        if shared != grade.criteria:
            apart = "some marks are each member's own, so see the gradebook for yours"
            grade = replace(grade, points=None, criteria=shared, explanation=apart)
        return replace(grade, id=team, name="", team=None)

    def _grade(self, person: Person, unsettled: Callable[[list[Note]], list[Note]]) -> Grade:
        id_, names = person.entry.id if person.entry else "", self._people.names_of(person)
        notes, rubric = [*self._flags[id_]], self._rubric
        evidence = [
            evidence_for(id_, names, each, rubric, self._summary, self._standings, person.team)
            for each in (rubric.criteria if id_ and id_ not in self._results.held else ())
        ]
        if person.id in self._stale:
            notes.append(self._stale[person.id].to_decide())
        if person.id in self._strangers:
            wording = "it was handed in, but is not on the roster, so its mark goes nowhere"
            notes.append(Note.of("not_on_roster", wording).to_decide())
        if self._league.practice:  # there is no teacher to wait for
            unsettled = _none
        file = self._league.file.name if self._league.file else ""
        return grade_of(person, self._rubric, evidence, notes, unsettled, file)


def _none(flags: list[Note]) -> list[Note]:
    return []
