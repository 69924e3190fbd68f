"""Put each student's evidence before the rubric, and gather what the teacher should know."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from functools import cache

from cutcard.core.errors import ConfigError
from cutcard.core.text import listing
from cutcard.league.scoring.standings import Standing, rank
from cutcard.league.scoring.summary import Summary
from cutcard.store.store import Store

from . import history
from .assignment import Assignment
from .flags import second_opinion
from .flags.matches import flags_of
from .flags.reviews import Reviews
from .mark import Grade, grade_of
from .people import People, Person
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
    return Evidence(
        id=id_,
        tally=summary.tallies[id_],
        estimate=estimates[id_],
        references={entry.id: estimates[entry.id] for entry in rubric.references},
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


class Markers:
    def __init__(
        self,
        league: Assignment,
        rubric: Rubric,
        people: People,
        summary: Summary,
        store: Store,
        held: Collection[str],
    ) -> None:
        self._held = held
        self._league, self._rubric, self._people, self._summary = league, rubric, people, summary
        self._flags = flags_of(people.entrants, league.game, summary, store)
        self._reviews = Reviews(store, summary)
        self._stale = history.stale_overrides(store, summary, people.everyone)
        self._standings = cache(lambda: places(summary))
        self._doubts: dict[str, list[second_opinion.Doubt]] = {}

    def grade_of_team(self, team: str) -> Grade:
        """A team's grade, without anything that is one member's own, so that all may see it."""
        grade, *others = (
            self._grade(replace(member, excused=False, override=None))
            for member in self._people.members(team)
        )
        shared = tuple(x for x in grade.criteria if all(x in each.criteria for each in others))
        if shared != grade.criteria:
            apart = "some marks are each member's own, so see the gradebook for yours"
            grade = replace(grade, points=None, criteria=shared, explanation=apart)
        return replace(grade, id=team, name="", team=None)

    def grade(self, person: Person) -> Grade:
        return self._reviews.settle(person, self._grade(person))

    def _grade(self, person: Person) -> Grade:
        names = self._people.names_of(person)
        flags = [self._stale[person.id]] if person.id in self._stale else []
        if person.entry is None:
            return grade_of(person, self._rubric, [], flags)
        criteria, id_ = self._rubric.criteria, person.entry.id
        if id_ in self._held:
            return grade_of(person, self._rubric, [], [*self._flags[id_], *flags])
        evidence = [
            evidence_for(
                id_, names, each, self._rubric, self._summary, self._standings, person.team
            )
            for each in criteria
        ]
        doubts = self._doubts[id_] = [
            doubt
            for criterion, each in zip(criteria, evidence, strict=True)
            for doubt in second_opinion.doubts(self._league, self._summary, criterion, each)
        ]
        flags = [*self._flags[id_], *(doubt.flag for doubt in doubts), *flags]
        advice = [doubt.advice for doubt in doubts if doubt.advice]
        return grade_of(person, self._rubric, evidence, flags, advice)

    def warnings(self, grades: Mapping[str, Grade]) -> Iterator[str]:
        yield from second_opinion.warnings(self._doubts)
        yield from self._reviews.warnings()
        if waiting := [id_ for id_, grade in grades.items() if grade.unmarked]:
            yield f"a manual mark is missing, and counts as 0 for now, for {listing(waiting)}"
        for id_, flag in self._stale.items():
            earned = grades[id_].earned
            yield f"{id_}: {flag.text}" + (f"; it now earns {earned:g}" if earned else "")
