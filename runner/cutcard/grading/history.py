"""What has changed since earlier gradings in this folder."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from cutcard.core.errors import ConfigError
from cutcard.core.seeds import derive
from cutcard.core.text import listing
from cutcard.scoring.summary import Summary
from cutcard.store import records
from cutcard.store.store import Store

from . import outputs
from .marks import Flag, Grade, Person
from .marksheet import Marksheet

GRADED = "plan last graded"


def stored_sheet(folder: Path) -> Marksheet | None:
    path = folder / outputs.GRADES_JSON
    try:
        return records.load(Marksheet, path.read_text())
    except records.Newer as error:
        raise ConfigError(f"{path} was written by a newer cutcard ({error}); upgrade") from None
    except (OSError, ValueError):
        return None


def stored_grades(folder: Path) -> dict[str, Grade] | None:
    sheet = stored_sheet(folder)
    return {grade.id: grade for grade in sheet.everyone} if sheet else None


def note_feedback(
    store: Store, summary: Summary, ids: Collection[str], new_deals: bool
) -> Iterator[str]:
    """Record what had been handed in when these deals were first fed back, and compare."""
    key = f"first feedback on {derive(summary.league.seed, 'feedback')}"
    if store.note(GRADED) and not store.note(key) and not new_deals:
        yield "these deals are not those of the last grading, so every mark may have moved"
    now = {id_: summary.tallies[id_].entrant.content for id_ in ids}
    then = json.loads(store.note(key) or json.dumps(now))
    store.set_note(key, json.dumps(then))
    changed = [id_ for id_ in now if now[id_] and now[id_] != then.get(id_)]
    if changed:
        yield (
            f"{listing(changed)} changed after feedback was written, and a log or a fault can "
            "reveal the deals; --new-deals marks everyone again on fresh ones"
        )


def stale_overrides(store: Store, summary: Summary, people: Iterable[Person]) -> dict[str, Flag]:
    """Record which submission each override was first applied to, and compare."""
    flags = {}
    for person in people:
        if override := person.override:
            key = json.dumps(["override", person.id, override.points, override.reason])
            now = (person.entry and summary.tallies[person.entry.id].entrant.content) or "nothing"
            then = store.note(key) or now
            store.set_note(key, then)
            if then != now:
                text = f"its override of {override.points:g} was set for an earlier submission"
                flags[person.id] = Flag(text, urgent=True)
    return flags
