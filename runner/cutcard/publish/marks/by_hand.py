"""The folder for those who mark by hand. Nothing that a person has changed in it is lost."""

import glob
import shutil
from collections.abc import Iterator
from pathlib import Path

from cutcard.core.errors import ConfigError
from cutcard.core.notes import Note
from cutcard.course.names import misnamed
from cutcard.course.work import Work
from cutcard.files import staged, write_whole
from cutcard.grading.marksheet import Marksheet
from cutcard.grading.people import People
from cutcard.grading.rubric.manual import ManualSheet
from cutcard.grading.rubric.rubric import Rubric
from cutcard.league.league import League
from cutcard.league.scoring.summary import Summary
from cutcard.programs.intake.files import Files, Unreadable
from cutcard.programs.intake.unpack import reports_in
from cutcard.programs.snapshots import digest_of, read_tree
from cutcard.publish.tables import as_csv
from cutcard.store.folder import SNAPSHOTS, file_stems
from cutcard.store.store import Store

MARKING = "marking"


def _sheets(rubric: Rubric) -> dict[str, ManualSheet]:
    return {c.name: c.settings for c in rubric.criteria if isinstance(c.settings, ManualSheet)}


def missing_sheets(rubric: Rubric, before: Marksheet | None) -> Iterator[Note]:
    """Warn of manual sheets that are missing.

    If one gave marks before, raise instead, or moving it would turn those marks into zeros.
    """
    grades = before.everyone if before else ()
    marked = {mark.name for grade in grades for mark in grade.criteria if not mark.pending}
    sheets = _sheets(rubric)
    for name, stem in file_stems(sheets).items():
        path = sheets[name].path
        yield from sheets[name].notes
        if sheets[name].given is None and name in marked:
            raise ConfigError(f"{path} is gone, and the last grading took {name} from it")
        if sheets[name].given is None:
            yield Note.of(
                "no_sheet_yet",
                "there is no {path} yet; fill in {blank} from the results folder, "
                "and save it as that file",
                path=str(path),
                blank=f"{MARKING}/{stem}.csv",
            )


def write_marking(
    league: League, rubric: Rubric, people: People, summary: Summary, store: Store
) -> list[Note]:
    """Write the folder for people who mark, and return any warnings."""
    folder = store.folder / MARKING
    notes: list[Note] = []
    folder.mkdir(exist_ok=True)
    work = {each.work.student_id: each.work for each in people.everyone if each.work}
    names = {each.id: each.name for each in people.everyone}
    for id_, stem in file_stems(work).items():
        source = summary.tallies[work[id_].id].entrant.source
        files = read_tree(store.folder / SNAPSHOTS / source) if source else {}
        reports = _reports(work[id_], league.zip_password)
        taken = {name.partition("/")[0] for name in files}
        files |= {n: x for n, x in reports.items() if x not in files.values() and n not in taken}
        notes += _replace_folder(folder / stem, files, store)

    sheets = _sheets(rubric)
    for name, stem in file_stems(sheets).items():
        notes += _misplaced_marks(sheets[name], people)
        titles = [*sheets[name].columns, *sheets[name].comments]
        rows = [[id_, x.team or names[id_], *[""] * len(titles)] for id_, x in work.items()]
        blank = f"\ufeff{as_csv(['id', 'name', *titles], rows)}\n".encode()  # for Excel's sake
        path = folder / f"{stem}.csv"
        written = store.history.marking(path.name)
        if not path.exists() or digest_of({"": path.read_bytes()}) == written.get():
            write_whole(path, blank)
            written.set(digest_of({"": blank}))
    return notes


def _misplaced_marks(sheet: ManualSheet, people: People) -> Iterator[Note]:
    given = {id_: row for id_, row in (sheet.given or {}).items() if row.is_filled}
    names = {id_: each.name for each in people.everyone for id_ in each.ids}
    if ids := misnamed({id_: row.name for id_, row in given.items()}, names):
        wording = (
            "{file} has other students' names for {ids}, and the marks went by the ids; check "
            "that no column was sorted by itself"
        )
        yield Note.of("marks_misplaced", wording, file=sheet.path.name, ids=ids)
    marked = {id_ for id_, row in given.items() if any(row.marks)}
    absent = [each for each in people.everyone if not (each.work or each.override or each.excused)]
    if ids := [each.id for each in absent if marked.intersection(people.names_of(each))]:
        wording = (
            "{file} has marks for {ids}, who handed in nothing, so they count for nothing; an "
            "override can give them points"
        )
        yield Note.of("marks_without_work", wording, file=sheet.path.name, ids=ids)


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
            wording = "{id} has a new submission; the folder that was edited is now {path}"
            yield Note.of("marking_set_aside", wording, id=folder.name, path=str(aside))
        draft.remove(glob.escape(folder.name))
    folder.mkdir(parents=True, exist_ok=True)
    written.set(fresh)
