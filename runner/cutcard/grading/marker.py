"""Put each student's evidence before the rubric, and gather what the teacher should know."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

from cutcard.core.text import ConfigError, Note
from cutcard.league.scoring.standings import Standing, rank
from cutcard.league.scoring.summary import Summary, summarise
from cutcard.store.store import Store

from .flags.matches import flags_of
from .mark import Grade, grade_of
from .people import People, Person, stale_override, unreviewed
from .rubric.criterion import Criterion, Evidence
from .rubric.rubric import Assignment, Rubric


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
        adds_deals=summary.league.adds_deals,
    )


def places(summary: Summary) -> dict[str, Standing]:
    rows = rank(summary).standings
    if any(row.group > 1 for row in rows):
        raise ConfigError("`rank` cannot be marked, since some groups of players never met")
    if summary.contest:  # which is played once, and says nothing of how it might have gone
        ids = [row.id for row in rows]
        return {x.id: replace(x, tied_with=(*ids[:n], *ids[n + 1 :])) for n, x in enumerate(rows)}
    return {row.id: row for row in rows}


@dataclass
class Marker:
    league: Assignment
    people: People
    rubric: Rubric  # with each entrant's outcomes in its tests
    summary: Summary
    store: Store
    held: Collection[str]  # the entrants whose matches or tests could not all be scored
    copied: Sequence[Note] = ()  # the flags for suspected copies

    def __post_init__(self) -> None:
        self._flags = flags_of(self.people.entrants, self.league.game, self.summary, self.store)
        self._first = self.summary  # of the deals that everyone has played
        if self.league.adds_deals:
            self._first = summarise(self.store, self.summary.estimates, first=True)
        self._standings = cache(lambda: places(self.summary))
        self._outdated: list[str] = []  # the students who have urgent flags since their review
        self.grades = {each.id: self._grade(each) for each in self.people.everyone}

    def notes(self) -> Iterator[Note]:
        if self._outdated:
            yield Note.of("review_outdated", ids=self._outdated)

    def grade_of_team(self, team: str) -> Grade:
        """A team's grade, without anything that is one member's own, so that all may see it."""
        members = [replace(x, excused=False, override=None) for x in self.people.members(team)]
        grade, *others = (self._grade(member, for_team=True) for member in members)
        shared = tuple(x for x in grade.criteria if all(x in each.criteria for each in others))
        if shared != grade.criteria:
            apart = "some marks are each member's own, so see the gradebook for yours"
            grade = replace(grade, points=None, criteria=shared, explanation=apart)
        return replace(grade, id=team, name="", team=None)

    def _grade(self, person: Person, for_team: bool = False) -> Grade:
        id_, names = person.entry.id if person.entry else "", self.people.names_of(person)
        evidence = []
        for each in self.rubric.criteria if id_ and id_ not in self.held else ():
            summary, rows = self.summary if each.follows_deals else self._first, self._standings
            evidence.append(evidence_for(id_, names, each, self.rubric, summary, rows, person.team))
        content = self.summary.tallies[id_].entrant.content if person.entry else None
        notes = [each for each in self.copied if each.subject == id_]
        notes += [*self._flags.get(id_, ()), *stale_override(self.store, person, content)]
        if not person.enrolled:
            notes.append(Note.of("not_on_roster").to_decide())

        def unsettled(flags: list[Note]) -> list[Note]:
            if for_team or self.league.practice:  # there is no teacher to wait for
                return []
            left = unreviewed(self.store, person, content, flags)
            if person.reviewed and any(flag.urgent for flag in left):
                self._outdated.append(person.id)
            return left

        file = self.league.file.name if self.league.file else ""
        grade = grade_of(person, self.rubric, evidence, notes, unsettled, file)
        return replace(grade, deals=len(self.summary.tallies[id_].deals) if id_ else 0)
