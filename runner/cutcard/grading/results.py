"""Have the matches and the tests played on which a class's marks rest."""

from collections.abc import Collection
from dataclasses import dataclass

from cutcard.league.results_folder import ResultsFolder
from cutcard.league.run import GameFailed, play_stages
from cutcard.league.scoring.summary import Summary
from cutcard.programs.prepare import Prepared
from cutcard.store.store import Store

from .assignment import Assignment
from .fitness import measures_needed, others_can_be_marked
from .rubric.rubric import Rubric
from .teachers_tests import TeachersTests


@dataclass(frozen=True)
class Results:
    store: Store
    summary: Summary
    rubric: Rubric  # with each entrant's outcomes in its tests
    held: Collection[str]  # the entrants whose matches or tests could not all be scored
    errors: list[str]  # why not


def play_for_marks(
    league: Assignment,
    folder: ResultsFolder,
    programs: dict[str, Prepared],
    tests: TeachersTests,
    seed: str,
    again: Collection[str],
) -> Results:
    scorings = measures_needed(league)
    entrants = {each.id for each in league.contestants if each.ranked}
    try:
        summary, held, errors = play_stages(folder, programs, seed, scorings, again), set[str](), []
    except GameFailed as error:
        if not others_can_be_marked(league, error.held, entrants):
            raise
        summary, held, errors = error.summary, entrants.intersection(error.held), [str(error)]
    rubric = tests.marked(summary, entrants - held, seed)
    return Results(folder.store, summary, rubric, held | tests.held, [*errors, *tests.errors])
