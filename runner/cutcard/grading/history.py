"""What has changed since earlier gradings in this folder."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from cutcard.core.errors import ConfigError
from cutcard.core.notes import Note
from cutcard.store import records
from cutcard.store.folder import MARKS
from cutcard.store.store import Store

from .mark import Grade
from .marksheet import Change, Marksheet
from .people import Person


def stored_sheet(folder: Path) -> Marksheet | None:
    path = folder / MARKS
    try:
        return records.load(Marksheet, path.read_text())
    except records.Newer as error:
        raise ConfigError(f"{path} was written by a newer cutcard ({error}); upgrade") from None
    except (OSError, ValueError):
        return None


def stale_worksheet(store: Store, digest: str, grades: Iterable[Grade]) -> Iterator[Note]:
    """Moodle skips a row whose grade has changed there since the worksheet was downloaded."""
    now = {grade.id: grade.points for grade in grades}
    then = store.history.worksheet(digest).first(now)
    if moved := [id_ for id_ in now if then.get(id_) not in (None, now[id_])]:
        wording = (
            "this worksheet was filled before, with other marks for {ids}. If that was "
            "uploaded, Moodle will skip their rows: download a fresh worksheet, or tick the box "
            "that allows updating records which were modified more recently in Moodle"
        )
        yield Note.of("stale_worksheet", wording, ids=moved)


def with_changes(sheet: Marksheet, store: Store) -> Marksheet:
    """A grading that was killed before it could say what moved has left the marks before it."""
    last, now, absent = stored_sheet(store.folder), sheet.outcomes, "not listed"
    before = store.history.unshown_marks().first(last.outcomes if last else None)
    if before is None:
        return sheet
    pairs = [Change(id_, before.get(id_, absent), now.get(id_, absent)) for id_ in now | before]
    return replace(sheet, changes=tuple(each for each in pairs if each.before != each.after))


def stale_override(store: Store, person: Person, content: str | None) -> Iterator[Note]:
    """Flag an override whose submission has changed since it was first applied."""
    override, now = person.override, content or "nothing"
    if override and override.points is not None:
        row = store.history.override(person.id, override.points, override.reason)
        if row.first(now) != now:
            wording = "its override of {points:g} was set for an earlier submission"
            yield Note.of("stale_override", wording, points=override.points).to_decide()


def unreviewed(store: Store, person: Person, content: str | None, flags: list[Note]) -> list[Note]:
    """`grading.reviewed` settles the flags that the teacher has seen, and no others."""
    row = store.history.shown_flags(person.id)
    shown = row.get()
    if not person.reviewed:
        if shown != (content, flags):
            row.set((content, flags))
        return flags
    # Without a row, the list may have come along from another assignment.
    seen = shown[1] if shown and shown[0] == content else []
    if sentences := tuple(each.text for each in seen if each.code == "sentence"):  # format 3's
        seen = [flag for flag in flags if any(x.startswith(flag.text) for x in sentences)]
        row.set((content, seen))
    settled = [(each.code, each.facts) for each in seen]
    return [flag for flag in flags if (flag.code, flag.facts) not in settled]
