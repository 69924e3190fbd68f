"""The files that grading writes: the marks, the feedback and the copy of the gradebook.

A folder that has them all appears in one step, and that commits them. If we are killed while
moving them into place, the next command finishes the move.
"""

import os
import shutil
from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from itertools import count
from pathlib import Path

from cutcard.core.text import ConfigError, Note, Notes, RunnerError
from cutcard.course.platforms.built_in import PLATFORMS
from cutcard.course.platforms.moodle import Moodle
from cutcard.course.platforms.platform import FeedbackFile
from cutcard.files import staged
from cutcard.grading import marksheet
from cutcard.grading.flags.copies import Copies
from cutcard.grading.flags.matches import all_causes
from cutcard.grading.mark import Grade
from cutcard.grading.marker import Marker
from cutcard.grading.marksheet import Marksheet, advice_on_deals, summary_of
from cutcard.grading.people import People
from cutcard.league.scoring.summary import Summary
from cutcard.programs.intake.archives import zip_of
from cutcard.programs.intake.files import Files
from cutcard.programs.snapshots import read_tree
from cutcard.publish.player import PlayerView
from cutcard.publish.templating import render
from cutcard.store.folder import MARKS, file_stems
from cutcard.store.store import Store

from . import formats
from .by_hand import write_marking
from .gradebook import Gradebook
from .page import marks_page

GRADES_JSON, GRADES_CSV, MARKS_PAGE = MARKS, "grades.csv", "marks.html"
GRADEBOOK, FEEDBACK_ZIP, FEEDBACK = "gradebook.csv", "feedback.zip", "feedback"
NAMES = (GRADES_JSON, GRADES_CSV, MARKS_PAGE, GRADEBOOK, FEEDBACK_ZIP, FEEDBACK)
HISTORY, PREVIOUS = "history", "previous"  # the second is a copy of the latest in the first
_COMMITTED = ".marks-ready"


def check_folder(folder: Path) -> None:
    """Refuse a folder in which our outputs' names belong to somebody else's files."""
    if not (folder / GRADES_JSON).exists() and not (folder / _COMMITTED).exists():
        for name in (*NAMES, HISTORY, PREVIOUS):
            if (folder / name).exists():
                raise ConfigError(f"grading would replace {folder / name}; give another --out")


def publish(folder: Path, files: Mapping[str, bytes]) -> None:
    try:
        old = {name: (folder / name).read_bytes() for name in NAMES if (folder / name).is_file()}
        old |= {f"{FEEDBACK}/{name}": data for name, data in read_tree(folder / FEEDBACK).items()}
        if old and old != files:  # the teacher may have edited them, or need them for an appeal
            files = {**files, **_to_keep(folder, old)}
        contents = " ".join({name.partition("/")[0] for name in files}).encode()
        with staged(folder) as draft:
            draft.remove()  # only what a killed grading left
            for name, data in {**files, "contents": contents}.items():
                draft.write(f"{_COMMITTED}/{name}", data, sync=True)
    except (OSError, RunnerError) as error:
        raise RunnerError(f"could not write the marks, so the old ones stand: {error}") from None

    try:
        finish(folder)
    except KeyboardInterrupt:
        finish(folder)
        raise


def gradings_in(folder: Path) -> list[Path]:
    """The folders that hold a grading, the latest first."""
    return [folder, folder / PREVIOUS, *sorted(folder.glob(f"{HISTORY}/*/"), reverse=True)]


def _to_keep(folder: Path, old: Files) -> Files:
    kept = {PREVIOUS: old}
    gradings = {folder: old}
    if not (folder / HISTORY).exists() and (before := read_tree(folder / PREVIOUS)):
        gradings[folder / PREVIOUS] = before  # version 1 kept only that one
    for place, files in gradings.items():
        made = datetime.fromtimestamp((place / min(files)).stat().st_mtime)
        names = (f"{HISTORY}/{made:%Y-%m-%d-%H%M%S}" + f"-{n}" * (n > 1) for n in count(1))
        kept[next(x for x in names if x not in kept and not (folder / x).exists())] = files
    return {f"{place}/{name}": data for place in kept for name, data in kept[place].items()}


def finish(folder: Path) -> None:
    """Move committed files into place, if there are any."""
    ready = folder / _COMMITTED
    if (ready / "contents").exists():
        fresh = (ready / "contents").read_text().split()
        for each in list(ready.glob(f"{HISTORY}/*")):
            (folder / HISTORY).mkdir(exist_ok=True)
            each.rename(folder / HISTORY / each.name)
        for name in (PREVIOUS, *reversed(NAMES)):
            stale = name in NAMES and name not in fresh
            is_new = (ready / name).exists()
            if (folder / name).exists() and (stale or (is_new and (folder / name).is_dir())):
                (folder / name).rename(ready / f"old-{name}")
            if is_new:
                os.replace(ready / name, folder / name)
    shutil.rmtree(ready, ignore_errors=True)


def feedback(store: Store, summary: Summary, grade: Grade, out_of: float) -> str:
    tally = summary.tallies.get(grade.entrant or "")
    player = PlayerView(store, tally) if tally and grade.status != "excused" else None
    values = {"league": summary.league, "grade": grade, "out_of": out_of, "player": player}
    short = [x for x in grade.criteria if x.points < x.max and not (x.pending or x.extra)]
    costliest = max(short, key=lambda x: x.max - x.points, default=None)
    return render("feedback.txt", costliest=costliest, **values)


def feedback_files(marks: Marker, moodle: bool, overruled: set[str], notes: Notes) -> Files:
    """Nobody is told a mark that is held, or one that a person's in the gradebook overrules."""

    def text(grade: Grade) -> bytes:
        return feedback(marks.store, marks.summary, grade, marks.rubric.points).encode()

    ready = {id_: grade for id_, grade in marks.grades.items() if grade.status != "held"}
    texts = {id_: text(grade) for id_, grade in ready.items() if id_ not in overruled}
    stems, people = file_stems(marks.grades), marks.people
    files = {f"{FEEDBACK}/{stems[id_]}.txt": texts[id_] for id_ in texts}
    zipped, unreached = feedback_zip(people, texts, lambda x: text(marks.grade_of_team(x)), moodle)
    notes.add(*unreached)
    return files | {FEEDBACK_ZIP: zipped}


def feedback_zip(
    people: People, texts: Mapping[str, bytes], for_team: Callable[[str], bytes], moodle: bool
) -> tuple[bytes, list[Note]]:
    """The zip, and whom it fails. `for_team` gives the feedback that a team's members share."""
    teams = {person.id: person.team for person in people.everyone}
    files: Files = {}
    left = {x.id: None for x in people.everyone if x.work and x.id in texts}
    unopenable: list[str] = []
    for file in _files(people, moodle):
        team, *others = {teams[id_] for id_ in file.readers}
        if others or (team is None and len(file.readers) > 1):
            continue  # they would read each other's marks
        if not all(id_ in texts for id_ in file.readers):
            continue  # one of them is not to be told
        text = for_team(team) if team and not file.private else texts[file.readers[0]]
        files[file.name] = file.pack(text)
        for id_ in file.readers:
            left.pop(id_, None)
        if file.may_not_open:
            unopenable += file.readers
    notes = []
    if unopenable:
        notes.append(Note.of("feedback_may_not_open", ids=unopenable))
    if left:
        notes.append(Note.of("feedback_unsent", file=FEEDBACK_ZIP, ids=list(left)))
    return zip_of(files), notes


def _files(people: People, moodle: bool) -> Iterable[FeedbackFile]:
    names = {origin.platform for each in people.everyone for origin in each.origins}
    if moodle and not names:
        names = {Moodle.name}
    for platform in PLATFORMS:
        if platform.name in names and (files := platform.feedback(people.everyone)) is not None:
            return files
    stems = file_stems([each.id for each in people.everyone])
    return [FeedbackFile(f"{stem}.txt", [id_], private=True) for id_, stem in stems.items()]


def write_marks(marks: Marker, book: Gradebook | None, notes: Notes, copies: Copies) -> Marksheet:
    store, people, rubric = marks.store, marks.people, marks.rubric
    finish(store.folder)
    enrolled = tuple(marks.grades[person.id] for person in people.enrolled)
    filled = book.fill(enrolled, rubric.points) if book else None
    overruled = filled.overruled if filled else set()
    files = feedback_files(marks, bool(book and book.is_moodles), overruled, notes)
    if filled:
        files[GRADEBOOK] = filled.data
        notes.add(*filled.notes)
    if book and book.is_moodles:
        notes.add(*marksheet.stale_worksheet(store, book.digest, enrolled))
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
        deals_advice=advice_on_deals(enrolled, rubric.narrow, marks.league.adds_deals),
    )
    files[GRADES_JSON] = sheet.to_json().encode()
    files[GRADES_CSV] = f"{formats.render(sheet, 'csv')}\n".encode()
    if not marks.league.practice:
        files[MARKS_PAGE] = marks_page(sheet, worth, faults, copies).encode()
    sheet = marksheet.with_changes(sheet, store)
    publish(store.folder, files)
    return sheet
