"""Write a class's marks, its feedback and the copy of its gradebook."""

from collections.abc import Sequence
from dataclasses import replace

from cutcard.core.notes import Notes
from cutcard.grading import history, marksheet
from cutcard.grading.assignment import Assignment
from cutcard.grading.flags.matches import all_causes, common_causes
from cutcard.grading.mark import Grade
from cutcard.grading.marker import Marker
from cutcard.grading.marksheet import Marksheet
from cutcard.grading.overview import advice_on_deals, summary_of
from cutcard.grading.people import People
from cutcard.grading.results import Results
from cutcard.programs.intake.files import Files
from cutcard.store.folder import file_stems
from cutcard.store.store import Store

from . import formats, outputs
from .by_hand import write_marking
from .feedback import feedback, feedback_zip
from .gradebook import Filled, Gradebook
from .page import marks_page


def write_marks(
    league: Assignment,
    people: People,
    results: Results,
    marks: Marker,
    book: Gradebook | None,
    notes: Notes,
) -> Marksheet:
    store, summary, rubric = results.store, results.summary, results.rubric
    outputs.finish(store.folder)
    enrolled = tuple(marks.grades[person.id] for person in people.enrolled)
    files = _feedback(people, results, marks, bool(book and book.is_moodles), notes)
    filled = _fill(book, enrolled, results, notes)
    causes = common_causes(people.entrants, summary)
    notes.add(*write_marking(league, rubric, people, summary, store))
    notes.add(*(each.headline for each in causes))
    worth = {each.name: each.points for each in rubric.criteria}
    sheet = Marksheet(
        name=league.name,
        out_of=rubric.points,
        criteria=tuple(worth),
        grades=enrolled,
        unmatched=tuple(marks.grades[person.id] for person in people.unmatched),
        changes=None,
        column=book.title if book else None,
        warnings=tuple(note.text for note in notes),
        causes=tuple(causes),
        replaced=filled.replaced if filled else (),
        upload_notes=tuple(note.text for note in filled.for_upload) if filled else (),
        typed=filled.typed if filled else (),
        kept=tuple(note.text for note in filled.kept) if filled else (),
        summary=summary_of(enrolled, list(worth)),
        deals_advice=advice_on_deals(enrolled, rubric.points),
    )
    files[outputs.GRADES_JSON] = sheet.to_json().encode()
    files[outputs.GRADES_CSV] = f"{formats.render(sheet, 'csv')}\n".encode()
    if filled:
        files[outputs.GRADEBOOK] = filled.data
    if not league.practice:
        page = marks_page(sheet, worth, all_causes(people.entrants, summary))
        files[outputs.MARKS_PAGE] = page.encode()
    sheet = _with_changes(sheet, store)
    outputs.publish(store.folder, files)
    return sheet


def _feedback(people: People, results: Results, marks: Marker, moodle: bool, notes: Notes) -> Files:
    def text(grade: Grade) -> bytes:
        return feedback(results.store, results.summary, grade, results.rubric.points).encode()

    texts = {id_: text(grade) for id_, grade in marks.grades.items() if grade.status != "held"}
    stems = file_stems(marks.grades)
    files = {f"{outputs.FEEDBACK}/{stems[id_]}.txt": texts[id_] for id_ in texts}
    zipped, unreached = feedback_zip(people, texts, lambda x: text(marks.grade_of_team(x)), moodle)
    notes.add(*unreached)
    return files | {outputs.FEEDBACK_ZIP: zipped}


def _fill(
    book: Gradebook | None, grades: Sequence[Grade], results: Results, notes: Notes
) -> Filled | None:
    if book is None:
        return None
    filled = book.fill(grades, results.rubric.points)
    notes.add(*filled.notes)
    if book.is_moodles:
        notes.add(*history.stale_worksheet(results.store, book.digest, grades))
    return filled


def _with_changes(sheet: Marksheet, store: Store) -> Marksheet:
    """A grading that was killed before it could say what moved has left the marks before it."""
    last = history.stored_sheet(store.folder)
    before = marksheet.outcomes_of(last.everyone) if last else None
    before = store.history.unshown_marks().first(before)
    now = marksheet.outcomes_of(sheet.everyone)
    return sheet if before is None else replace(sheet, changes=marksheet.changes(before, now))
