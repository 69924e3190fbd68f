"""Mark a class, from start to finish: settings, class, programs, results and marks."""

import math
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path

from cutcard.core.text import ConfigError, Context, Notes, listing
from cutcard.grading.doubt import follow_the_doubt
from cutcard.grading.fitness import check_fit_for_marks, others_can_be_marked
from cutcard.grading.flags.copies import Copies
from cutcard.grading.flags.sources import Sources, earlier_work
from cutcard.grading.marker import Marker
from cutcard.grading.marksheet import Marksheet, stored_sheet
from cutcard.grading.people import find_people
from cutcard.grading.rubric.rubric import Assignment
from cutcard.grading.teachers_tests import TeachersTests
from cutcard.league.results_folder import results_folder
from cutcard.league.run import GameFailed, UnfinishedError, play_stages
from cutcard.league.scoring.standings import notes_of, rank
from cutcard.publish.marks import writing
from cutcard.publish.marks.by_hand import check_sheets
from cutcard.publish.marks.gradebook import Gradebook
from cutcard.store.series import note_deals_shown


def grade_league(
    league: Assignment,
    context: Context,
    out: Path | None = None,
    *,
    gradebook: Path | None = None,
    column: str | None = None,
    overwrite: bool = False,
    new_deals: bool = False,
    again: Collection[str] = (),
    more: float | None = None,
    until: float = math.inf,
    show: Callable[[Marksheet], None] = lambda _: None,
) -> Marksheet:
    """Everything that can be wrong with the teacher's files is found before any match.

    Further deals get `more` seconds besides the rubric's, but stop at `until` by `time.monotonic`.
    """
    # The settings
    out = out or league.results_folder
    rubric = check_fit_for_marks(league, out, new_deals)
    if more is not None and not league.adds_deals:
        raise ConfigError(f"{league.file}: --more needs a gauntlet that leaves `deals` out")

    # The class
    people = find_people(league, rubric)
    rubric = rubric.prepared({name for each in people.everyone for name in people.names_of(each)})
    ids = [person.id for person in people.everyone]
    book, earlier = None, writing.gradings_in(out)
    if gradebook:
        book = Gradebook(gradebook, ids, column, league.name, overwrite=overwrite, earlier=earlier)
    notes = Notes()  # those that go with the marks
    notes.add(*people.notes, *check_sheets(rubric, people, stored_sheet(out)))
    context.notes.add(*notes)
    writing.check_folder(out)

    entrants = {each.id for each in league.contestants if each.ranked}
    with results_folder(league, out, context) as folder:
        tests, store = TeachersTests(folder.runner, rubric, folder.store), folder.store
        sources = Sources(league.game, folder.runner.snapshots, earlier_work(league))
        with folder.deals(new=new_deals) as seed:  # new deals are kept only if the marks are
            programs, held, errors = folder.prepare(), set[str](), []
            measures = rubric.measures(league.scoring)
            follow = partial(follow_the_doubt, rubric, measures, more or 0, until)
            try:
                summary = play_stages(folder, programs, seed, measures, again, follow)
            except GameFailed as error:
                if not others_can_be_marked(league, rubric, error.held, entrants):
                    raise
                summary, held, errors = error.summary, entrants & {*error.held}, [str(error)]
            rubric = tests.marked(summary, entrants - held, seed, again)
            records = (tally.entrant for tally in summary.tallies.values())
            copies = Copies(people.entrants, records, sources)
            marks = Marker(league, people, rubric, summary, store, held | tests.held, copies.notes)

            notes.add(*tests.notes, *notes_of(summary), *marks.notes())
            note_deals_shown(store)
            sheet = writing.write_marks(marks, book, notes, copies)
        store.history.graded_plan().set(store.plan_digest())
        context.notes.add(*notes)
        show(sheet)
        store.history.unshown_marks().delete()
    if errors or tests.errors:
        rest = f"The marks of {listing(sorted(marks.held))} are held back. Any others are written."
        raise UnfinishedError("\n".join([*errors, *tests.errors, rest]), rank(summary))
    return sheet
