"""Keep a player that hangs at start-up from holding up the evening.

Ten seconds in each of 300 matches is most of an hour. So everyone's first few matches are
played before the others, and a player that timed out at start-up in all of them is not started
again. Which matches those are depends on the plan alone, so the number of jobs has no effect.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from cutcard.core.faults import Fault, FaultKind
from cutcard.match.spec import MatchSpec
from cutcard.store.store import Fixture, SeatRow

STRIKES = 6  # enough to have tried every seat


class FirstMatches:
    """Picks them out of a plan as it goes by."""

    def __init__(self) -> None:
        self.ids: set[str] = set()
        self._played: Counter[str] = Counter()

    def among(self, plan: Iterable[Fixture]) -> Iterator[Fixture]:
        for fixture in plan:
            if any(self._played[id_] < STRIKES for id_ in fixture.players):
                self.ids.add(fixture.match)
                self._played.update(set(fixture.players))
            yield fixture


def non_starters(rows: Iterable[SeatRow], first: Collection[str]) -> dict[str, Fault]:
    faults: dict[str, list[Fault | None]] = {}
    for row in rows:
        if row.match in first:
            faults.setdefault(row.player, []).append(row.fault)
    found = {}
    for player, own in faults.items():
        hangs = [f for f in own if f and f.kind == FaultKind.TIMEOUT and f.at_start]
        if len(hangs) == len(own) >= STRIKES:
            note = f"It did so in all of its first {len(own)} matches, so it was not started again."
            found[player] = replace(hangs[0], facts=hangs[0].facts | {"note": note})
    return found


def with_known_faults(spec: MatchSpec, known: dict[str, Fault]) -> MatchSpec:
    here = {seat.id: known[seat.id] for seat in spec.seats if seat.id in known}
    return replace(spec, known_faults=here) if here else spec
