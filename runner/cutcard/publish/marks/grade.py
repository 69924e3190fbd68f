"""Run a league, mark it, and write the marks and the feedback."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cutcard.core.context import Context
from cutcard.core.text import listing
from cutcard.grading import history, marksheet
from cutcard.grading.assignment import Assignment
from cutcard.grading.evidence import Markers
from cutcard.grading.fitness import (
    check_fit_for_marks,
    fairness_warnings,
    measures_needed,
    others_can_be_marked,
)
from cutcard.grading.flags import second_opinion
from cutcard.grading.flags.matches import all_causes, common_causes
from cutcard.grading.mark import Grade
from cutcard.grading.marksheet import Marksheet
from cutcard.grading.overview import advice_on_deals, summary_of
from cutcard.grading.pace import Pace
from cutcard.grading.people import People, find_people
from cutcard.grading.rubric.rubric import Rubric
from cutcard.grading.teachers_tests import TeachersTests
from cutcard.league.results_folder import results_folder
from cutcard.league.run import GameFailed, UnfinishedError, play_stages
from cutcard.league.scoring.standings import rank, warnings_of
from cutcard.league.scoring.summary import Summary
from cutcard.programs.intake.files import Files
from cutcard.store.folder import file_stems
from cutcard.store.store import Store

from . import formats, outputs
from .by_hand import missing_sheets, write_marking
from .feedback import feedback
from .feedback_zip import feedback_zip
from .gradebook import Filled, Gradebook
from .page import marks_page


def grade_league(
    league: Assignment,
    context: Context,
    out: Path | None = None,
    *,
    gradebook: Path | None = None,
    column: str | None = None,
    new_deals: bool = False,
    again: Collection[str] = (),
    show: Callable[[Marksheet], None] = lambda _: None,
) -> Marksheet:
    """Everything that can be wrong with the teacher's files is found before any match."""
    rubric = check_fit_for_marks(league)
    league = replace(league, sandbox=league.sandbox or "required")
    people = find_people(league, rubric)
    rubric = rubric.prepared({name for each in people.everyone for name in people.names_of(each)})
    ids = [person.id for person in people.everyone]
    book = Gradebook(gradebook, ids, column, league.name) if gradebook else None
    folder = out or league.results_folder
    warnings = [*second_opinion.cautions(league), *fairness_warnings(league, rubric, new_deals)]
    warnings += [*people.warnings, *missing_sheets(rubric, history.stored_sheet(folder))]
    for warning in warnings:
        context.warn(warning)

    outputs.check_folder(folder)
    scorings = [*measures_needed(league), *second_opinion.scorings_needed(league)]
    pace = Pace(context.progress, context.jobs)
    with results_folder(league, folder, replace(context, progress=pace)) as results:
        store = results.store
        exams = TeachersTests(results.runner, rubric)
        with results.deals(new=new_deals) as seed:
            try:
                summary, failure = play_stages(results, seed, scorings, again), None
            except GameFailed as error:
                if not others_can_be_marked(league, rubric, error.held, people.entrants):
                    raise
                summary, failure = error.summary, error
            held = {*failure.held} if failure else set()
            rubric = exams.marked(summary, {*people.entrants} - held, seed)
            held |= exams.held
            warnings += [each.text for each in exams.notes]
            outputs.finish(folder)
            grading = _Grading(league, rubric, people, summary, store, warnings, held)
            sheet, files = grading.outputs(book, new_deals)
            outputs.publish(folder, files)  # new deals are kept only if this succeeds
        store.history.graded_plan().set(store.plan_digest())
        # The time stays out of the files, so that the same marks give the same files.
        sheet = replace(sheet, deals_advice=pace.with_time(sheet.deals_advice, league.deals, store))
        show(sheet)
        store.history.unshown_marks().delete()
    if errors := [*([str(failure)] if failure else []), *exams.errors]:
        whose = listing(sorted(held.intersection(people.entrants)))
        errors.append(f"The marks of {whose} are held back. Any others are written.")
        raise UnfinishedError("\n".join(errors), rank(summary))
    return sheet


@dataclass
class _Grading:
    """From the finished matches to the files that are published."""

    league: Assignment
    rubric: Rubric
    people: People
    summary: Summary
    store: Store
    warnings: list[str]
    held: Collection[str]  # the entrants whose matches could not all be scored

    def outputs(self, book: Gradebook | None, new_deals: bool) -> tuple[Marksheet, Files]:
        people, store, summary, warnings = self.people, self.store, self.summary, self.warnings
        markers = Markers(self.league, self.rubric, people, summary, store, self.held)
        grades = {person.id: markers.grade(person) for person in people.everyone}
        warnings += [*warnings_of(summary), *markers.warnings(grades)]
        warnings += history.note_feedback(store, summary, people.entrants, new_deals)
        enrolled = tuple(grades[person.id] for person in people.enrolled)
        files = self._feedback(markers, grades, moodle=bool(book and book.is_moodles))
        filled = self._fill(book, enrolled, files)
        warnings += write_marking(self.league, self.rubric, people, summary, store)
        causes = common_causes(people.entrants, summary)
        warnings += [each.headline for each in causes]

        worth = {each.name: each.points for each in self.rubric.criteria}
        sheet = Marksheet(
            name=self.league.name,
            out_of=self.rubric.points,
            criteria=tuple(worth),
            grades=enrolled,
            unmatched=tuple(grades[person.id] for person in people.unmatched),
            changes=None,
            column=book.title if book else None,
            warnings=tuple(dict.fromkeys(warnings)),
            causes=tuple(causes),
            replaced=filled.replaced if filled else (),
            upload_notes=tuple(filled.instructions) if filled else (),
            summary=summary_of(enrolled, list(worth)),
            deals_advice=advice_on_deals(enrolled, self.rubric.points),
        )
        files[outputs.GRADES_JSON] = sheet.to_json().encode()
        files[outputs.GRADES_CSV] = f"{formats.render(sheet, 'csv')}\n".encode()
        if not self.league.practice:
            page = marks_page(sheet, worth, all_causes(people.entrants, summary))
            files[outputs.MARKS_PAGE] = page.encode()
        # A grading that was killed before it could say what moved has left the marks before it.
        last = history.stored_sheet(store.folder)
        before = marksheet.outcomes_of(last.everyone) if last else None
        if (before := store.history.unshown_marks().first(before)) is not None:
            now = marksheet.outcomes_of(sheet.everyone)
            sheet = replace(sheet, changes=marksheet.changes(before, now))
        return sheet, files

    def _feedback(self, markers: Markers, grades: Mapping[str, Grade], moodle: bool) -> Files:
        def text(grade: Grade) -> bytes:
            return feedback(self.store, self.summary, grade, self.rubric.points).encode()

        def for_team(team: str) -> bytes:
            return text(markers.grade_of_team(team))

        texts = {id_: text(grade) for id_, grade in grades.items()}
        stems = file_stems(texts)
        files = {f"{outputs.FEEDBACK}/{stems[id_]}.txt": texts[id_] for id_ in texts}
        files[outputs.FEEDBACK_ZIP], unreached = feedback_zip(self.people, texts, for_team, moodle)
        self.warnings += unreached
        return files

    def _fill(self, book: Gradebook | None, grades: Sequence[Grade], files: Files) -> Filled | None:
        if book is None:
            if (self.store.folder / outputs.GRADEBOOK).exists():
                moved = f"without --gradebook, the old copy is moved to {outputs.PREVIOUS}/"
                self.warnings.append(moved)
            return None
        filled = book.fill(grades, self.rubric.points)
        files[outputs.GRADEBOOK] = filled.data
        self.warnings += filled.warnings
        if book.is_moodles:
            self.warnings += history.stale_worksheet(self.store, book.digest, grades)
        return filled
