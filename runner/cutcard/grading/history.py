"""What has changed since earlier gradings in this folder."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from cutcard.core.errors import ConfigError
from cutcard.core.notes import Note
from cutcard.league.scoring.summary import Summary
from cutcard.store import records
from cutcard.store.folder import MARKS
from cutcard.store.store import Store

from .mark import Grade
from .marksheet import Marksheet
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


def stale_overrides(store: Store, summary: Summary, people: Iterable[Person]) -> dict[str, Note]:
    """Flag each override whose submission has changed since it was first applied."""
    flags = {}
    for person in people:
        if (override := person.override) and override.points is not None:
            now = (person.entry and summary.tallies[person.entry.id].entrant.content) or "nothing"
            row = store.history.override(person.id, override.points, override.reason)
            if row.first(now) != now:
                wording = "its override of {points:g} was set for an earlier submission"
                flags[person.id] = Note.of("stale_override", wording, points=override.points)
    return flags
