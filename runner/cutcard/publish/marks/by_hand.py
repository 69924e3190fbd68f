"""The folder for those who mark by hand. Nothing that a person has changed in it is lost."""

from __future__ import annotations

import contextlib
import itertools
import shutil
from collections.abc import Iterator
from pathlib import Path

from cutcard.core.errors import ConfigError
from cutcard.core.text import listing
from cutcard.course.directory import misnamed
from cutcard.grading.marksheet import Marksheet
from cutcard.grading.people import People
from cutcard.grading.rubric.manual import ManualSheet
from cutcard.grading.rubric.rubric import Rubric
from cutcard.league.league import League
from cutcard.league.scoring.summary import Summary
from cutcard.programs.entry import Entry
from cutcard.programs.intake.documents import reports_in
from cutcard.programs.intake.files import Files, Unreadable
from cutcard.programs.snapshots import digest_of, read_tree
from cutcard.publish.tables import as_csv
from cutcard.store.folder import SNAPSHOTS, file_stems
from cutcard.store.store import Store
from cutcard.store.writing import write_all, write_whole

MARKING = "marking"


def _sheets(rubric: Rubric) -> dict[str, ManualSheet]:
    return {c.name: c.settings for c in rubric.criteria if isinstance(c.settings, ManualSheet)}


def missing_sheets(rubric: Rubric, before: Marksheet | None) -> Iterator[str]:
    """Warn of manual sheets that are missing.

    If one gave marks before, raise instead, or moving it would turn those marks into zeros.
    """
    grades = before.everyone if before else ()
    marked = {mark.name for grade in grades for mark in grade.criteria if not mark.pending}
    sheets = _sheets(rubric)
    for name, stem in file_stems(sheets).items():
        path = sheets[name].path
        yield from sheets[name].warnings
        if sheets[name].given is None and name in marked:
            raise ConfigError(f"{path} is gone, and the last grading took {name} from it")
        if sheets[name].given is None:
            yield (
                f"there is no {path} yet; fill in {MARKING}/{stem}.csv from the results folder, "
                "and save it as that file"
            )


def write_marking(
    league: League, rubric: Rubric, people: People, summary: Summary, store: Store
) -> list[str]:
    """Write the folder for people who mark, and return any warnings."""
    folder = store.folder / MARKING
    warnings: list[str] = []
    folder.mkdir(exist_ok=True)
    entries = {each.entry.student_id: each.entry for each in people.everyone if each.entry}
    for id_, stem in file_stems(entries).items():
        source = summary.tallies[entries[id_].id].entrant.source
        files = read_tree(store.folder / SNAPSHOTS / source) if source else {}
        reports = _reports(entries[id_], league.zip_password)
        taken = {name.partition("/")[0] for name in files}
        files |= {n: x for n, x in reports.items() if x not in files.values() and n not in taken}
        warnings += _replace_folder(folder / stem, files, store)

    sheets = _sheets(rubric)
    for name, stem in file_stems(sheets).items():
        warnings += _misplaced_marks(sheets[name], people)
        titles = [*sheets[name].columns, *sheets[name].comments]
        rows = [[id_, _who(entry, people), *[""] * len(titles)] for id_, entry in entries.items()]
        blank = f"\ufeff{as_csv(['id', 'name', *titles], rows)}\n".encode()  # for Excel's sake
        path = folder / f"{stem}.csv"
        written = store.history.marking(path.name)
        if not path.exists() or digest_of({"": path.read_bytes()}) == written.get():
            write_whole(path, blank)
            written.set(digest_of({"": blank}))
    return warnings


def _misplaced_marks(sheet: ManualSheet, people: People) -> Iterator[str]:
    given = {id_: row for id_, row in (sheet.given or {}).items() if row.is_filled}
    names = {id_: each.name for each in people.everyone for id_ in people.ids_of(each.id)}
    if ids := misnamed({id_: row.name for id_, row in given.items()}, names):
        yield (
            f"{sheet.path.name} has other students' names for {listing(ids)}, and the marks went "
            "by the ids; check that no column was sorted by itself"
        )
    marked = {id_ for id_, row in given.items() if any(row.marks)}
    absent = [each for each in people.everyone if not (each.entry or each.override or each.excused)]
    if ids := [each.id for each in absent if marked.intersection(people.names_of(each))]:
        yield (
            f"{sheet.path.name} has marks for {listing(ids)}, who handed in nothing, so they count "
            "for nothing; an override can give them points"
        )


def _reports(entry: Entry, password: str | None) -> Files:
    with contextlib.suppress(Unreadable, OSError):
        return reports_in(
            itertools.chain(entry.items(), *(more() for more in entry.more_items)), password
        )
    return {}


def _who(entry: Entry, people: People) -> str:
    return entry.team or next(each.name for each in people.everyone if each.entry is entry)


def _replace_folder(folder: Path, files: Files, store: Store) -> Iterator[str]:
    written, fresh = store.history.marking(folder.name).get(), digest_of(files)
    if folder.exists() and fresh == written:
        return
    draft = store.folder / f".{MARKING}-unfinished"  # the old folder stays until this is whole
    shutil.rmtree(draft, ignore_errors=True)
    write_all(draft, files)
    draft.mkdir(exist_ok=True)
    if folder.exists():
        now = digest_of(read_tree(folder))
        if now in (written, fresh):
            shutil.rmtree(folder)
        else:
            aside = store.folder / f"{MARKING}-edited" / f"{folder.name}-{now[:8]}"
            shutil.rmtree(aside, ignore_errors=True)  # only the same files can have this name
            aside.parent.mkdir(exist_ok=True)
            folder.rename(aside)
            yield f"{folder.name} has a new submission; the folder that was edited is now {aside}"
    folder.parent.mkdir(exist_ok=True)
    draft.rename(folder)
    store.history.marking(folder.name).set(fresh)
