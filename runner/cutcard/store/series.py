"""Keep work off the deals that its author could have seen.

A seed has many series of deals. Feedback, a report or an appeal spends the series that it shows,
for everyone, since a classmate can pass it on. Work keeps its series for as long as it is
unchanged, and all other work plays the first series that is not spent.
"""

import hashlib
import itertools
import os
from collections.abc import Iterable
from pathlib import Path

from cutcard.core.seeds import derive
from cutcard.core.text import RunnerError
from cutcard.files import write_whole

from .records import Dealt, EntrantRecord
from .store import Store

_SHOWN = "deals-shown.txt"  # a file of its own, since a reader of the database changes nothing


def seed_of_series(seed: str, series: int) -> str:
    return derive(seed, "series", series) if series else seed


def note_deals_shown(store: Store) -> None:
    """Spend the deals of the last run. Call it before showing anything of them."""
    newest = max((each.series for each in store.entrants().values()), default=0)
    mark, marks = _mark(store.league().seed, newest), _marks(store.folder)
    # Whoever may not write here cannot run the league again here either.
    if mark in marks or not os.access(store.folder, os.W_OK):
        return
    try:
        write_whole(store.folder / _SHOWN, marks + mark)
    except RunnerError as error:
        raise RunnerError(f"showing the deals could not be recorded: {error}") from None


def choose_series(store: Store, seed: str, entrants: Iterable[EntrantRecord]) -> dict[str, int]:
    """The series that each is to play. Only files count, so a teacher's settings change none.

    Going back to older files is a change too, or a student could try many and keep the luckiest.
    """
    marks, row = _marks(store.folder), store.history.dealt(seed)
    fresh = next(series for series in itertools.count() if _mark(seed, series) not in marks)
    dealt, chosen = row.get() or {}, {}
    last_shown = {id_: x for id_, own in dealt.items() for x in own if x.series < fresh}
    # A roster or a team can give the same work a new id.
    by_source = {each.source: each for each in last_shown.values()}
    for entrant in entrants:
        work = Dealt(None if entrant.builtin else entrant.source, fresh)
        shown = last_shown.get(entrant.id) or by_source.get(work.source)
        if shown and shown.source == work.source:
            work = shown
        dealt[entrant.id] = [shown, work] if shown and shown != work else [work]
        chosen[entrant.id] = work.series
    row.set(dealt)
    return chosen


def _marks(folder: Path) -> bytes:
    return (folder / _SHOWN).read_bytes() if (folder / _SHOWN).is_file() else b""


def _mark(seed: str, series: int) -> bytes:
    digest = hashlib.sha256(f"shown {seed_of_series(seed, series)}".encode())
    return f"{digest.hexdigest()}\n".encode()
