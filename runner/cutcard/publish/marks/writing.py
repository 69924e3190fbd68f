"""Write a class's marks, its feedback and the copy of its gradebook."""

from cutcard.core.notes import Notes
from cutcard.grading import history
from cutcard.grading.flags.matches import all_causes
from cutcard.grading.marker import Marker
from cutcard.grading.marksheet import Marksheet
from cutcard.grading.overview import advice_on_deals, summary_of

from . import formats, outputs
from .by_hand import write_marking
from .feedback import feedback_files
from .gradebook import Gradebook
from .page import marks_page


def write_marks(marks: Marker, book: Gradebook | None, notes: Notes) -> Marksheet:
    store, people, rubric = marks.store, marks.people, marks.rubric
    outputs.finish(store.folder)
    enrolled = tuple(marks.grades[person.id] for person in people.enrolled)
    filled = book.fill(enrolled, rubric.points) if book else None
    overruled = filled.overruled if filled else set()
    files = feedback_files(marks, bool(book and book.is_moodles), overruled, notes)
    if filled:
        files[outputs.GRADEBOOK] = filled.data
        notes.add(*filled.notes)
    if book and book.is_moodles:
        notes.add(*history.stale_worksheet(store, book.digest, enrolled))
    faults = all_causes(people.entrants, marks.summary)
    causes = tuple(each for each in faults if each.is_common)
    notes.add(*write_marking(marks), *(each.headline for each in causes))
    worth = {each.name: each.points for each in rubric.criteria}
    sheet = Marksheet(
        name=marks.league.name,
        out_of=rubric.points,
        criteria=tuple(worth),
        grades=enrolled,
        unmatched=tuple(marks.grades[person.id] for person in people.unmatched),
        changes=None,
        column=book.title if book else None,
        warnings=tuple(note.text for note in notes),
        causes=causes,
        replaced=filled.replaced if filled else (),
        upload_notes=tuple(note.text for note in filled.for_upload) if filled else (),
        typed=filled.typed if filled else (),
        kept=tuple(note.text for note in filled.kept) if filled else (),
        summary=summary_of(enrolled, list(worth)),
        deals_advice=advice_on_deals(enrolled, rubric.points),
    )
    files[outputs.GRADES_JSON] = sheet.to_json().encode()
    files[outputs.GRADES_CSV] = f"{formats.render(sheet, 'csv')}\n".encode()
    if not marks.league.practice:
        files[outputs.MARKS_PAGE] = marks_page(sheet, worth, faults).encode()
    sheet = history.with_changes(sheet, store)
    outputs.publish(store.folder, files)
    return sheet
