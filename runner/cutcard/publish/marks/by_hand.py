"""The folder for those who mark by hand. Nothing that a person has changed in it is lost."""

import glob
import shutil
from collections.abc import Iterator
from pathlib import Path

from cutcard.core.text import ConfigError, Note, listing, one_line, worded
from cutcard.course.class_list import Work
from cutcard.course.names import misnamed
from cutcard.files import staged, write_whole
from cutcard.grading.marker import Marker
from cutcard.grading.marksheet import Marksheet
from cutcard.grading.people import People, refuse_ambiguous
from cutcard.grading.rubric.manual import ManualSheet
from cutcard.grading.rubric.rubric import Rubric
from cutcard.programs.intake.archives import reports_in
from cutcard.programs.intake.files import Files, Unreadable
from cutcard.programs.snapshots import digest_of, read_tree
from cutcard.publish.tables import as_csv
from cutcard.store.folder import SNAPSHOTS, file_stems
from cutcard.store.store import Store

MARKING = "marking"


def _sheets(rubric: Rubric) -> dict[str, ManualSheet]:
    return {c.name: c.settings for c in rubric.criteria if isinstance(c.settings, ManualSheet)}


def check_sheets(rubric: Rubric, people: People, before: Marksheet | None) -> Iterator[Note]:
    """Refuse a sheet of manual marks that would give wrong ones."""
    grades = before.everyone if before else ()
    marked = {mark.name for grade in grades for mark in grade.criteria if not mark.pending}
    names = {id_: each.name for each in people.everyone for id_ in each.ids}
    for name, sheet in _sheets(rubric).items():
        yield from sheet.notes
        if sheet.given is None and name in marked:
            raise ConfigError(f"{sheet.path} is gone, and the last grading took {name} from it")
        if name in marked and grades[0].notes is None and sheet.was_rounded_by_version_1:
            raise ConfigError(worded("rounding_changed", criterion=name))
        given = {id_: row for id_, row in (sheet.given or {}).items() if row.is_filled}
        refuse_ambiguous(people, given, sheet.path)
        if ids := misnamed({id_: row.name for id_, row in given.items()}, names):
            rows = listing(f"{id_} ({one_line(given[id_].name)})" for id_ in ids)
            raise ConfigError(worded("names_out_of_step", path=sheet.path, rows=rows))


def write_marking(marks: Marker) -> Iterator[Note]:
    """Write the folder for people who mark, and give any warnings."""
    people, store, folder = marks.people, marks.store, marks.store.folder / MARKING
    folder.mkdir(exist_ok=True)
    work = {each.work.student_id: each.work for each in people.everyone if each.work}
    names = {each.id: each.name for each in people.everyone}
    for id_, stem in file_stems(work).items():
        source = marks.summary.tallies[work[id_].id].entrant.source
        files = read_tree(store.folder / SNAPSHOTS / source) if source else {}
        reports = _reports(work[id_], marks.league.zip_password)
        taken = {name.partition("/")[0] for name in files}
        files |= {n: x for n, x in reports.items() if x not in files.values() and n not in taken}
        yield from _replace_folder(folder / stem, files, store)

    sheets = _sheets(marks.rubric)
    for name, stem in file_stems(sheets).items():
        yield from _marks_without_work(sheets[name], people)
        titles = [*sheets[name].keys.columns, *sheets[name].keys.comments]
        rows = [[id_, x.team or names[id_], *[""] * len(titles)] for id_, x in work.items()]
        blank = f"\ufeff{as_csv(['id', 'name', *titles], rows)}\n".encode()  # for Excel's sake
        path = folder / f"{stem}.csv"
        written = store.history.marking(path.name)
        if not path.exists() or digest_of({"": path.read_bytes()}) == written.get():
            write_whole(path, blank)
            written.set(digest_of({"": blank}))


def _marks_without_work(sheet: ManualSheet, people: People) -> Iterator[Note]:
    marked = {id_ for id_, row in (sheet.given or {}).items() if any(row.marks)}
    absent = [each for each in people.everyone if not (each.work or each.override or each.excused)]
    ids = [each.id for each in absent if marked.intersection(people.names_of(each))]
    if ids := [*ids, *sheet.strays]:
        yield Note.of("marks_without_work", file=sheet.path.name, ids=ids)


def _reports(work: Work, password: str | None) -> Files:
    items = (item for entry in (work.entry, *work.from_team_mates) for item in entry.items())
    try:
        return reports_in(items, password)
    except (Unreadable, OSError):
        return {}


def _replace_folder(folder: Path, files: Files, store: Store) -> Iterator[Note]:
    written, fresh = store.history.marking(folder.name), digest_of(files)
    if folder.exists() and fresh == written.get():
        return
    with staged(folder.parent) as draft:
        for name, data in files.items():
            draft.write(f"{folder.name}/{name}", data)
        if folder.exists() and (now := digest_of(read_tree(folder))) not in (written.get(), fresh):
            aside = store.folder / f"{MARKING}-edited" / f"{folder.name}-{now[:8]}"
            shutil.rmtree(aside, ignore_errors=True)  # only the same files can have this name
            aside.parent.mkdir(exist_ok=True)
            folder.rename(aside)
            yield Note.of("marking_set_aside", id=folder.name, path=str(aside))
        draft.remove(glob.escape(folder.name))
    folder.mkdir(parents=True, exist_ok=True)
    written.set(fresh)
