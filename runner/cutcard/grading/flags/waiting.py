"""Marks that rest on a program which went by the wall clock, on a machine that was busy."""

from collections.abc import Iterator

from cutcard.core.text import Note
from cutcard.league.scoring.summary import Summary
from cutcard.store.store import Store


def kept_waiting(summary: Summary, store: Store) -> Iterator[Note]:
    """A teacher's program that was weakened flattered every student at its table."""
    for id_, tally in summary.tallies.items():
        matches = () if tally.entrant.ranked else tally.kept_waiting
        met = {seat.player for match in matches for seat in store.match(match)[1].seats}
        for each in sorted(met | {id_}) if tally.kept_waiting else ():
            if summary.tallies[each].entrant.ranked:
                note = Note.of("kept_waiting", rival=id_, matches=len(tally.kept_waiting))
                yield note.about(each).to_decide()
