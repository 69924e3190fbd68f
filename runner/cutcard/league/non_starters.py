"""Keep a player that hangs at start-up from holding up the evening.

Ten seconds in each of 300 matches is most of an hour. So once a player has timed out at
start-up several times, and has never done anything else, its remaining matches give it that
same fault without waiting. Its results are as they would have been.
"""

from __future__ import annotations

from dataclasses import replace

from cutcard.core.errors import Fault, FaultKind
from cutcard.match.result import MatchResult
from cutcard.match.spec import MatchSpec

STRIKES = 6  # enough to have tried every seat


class NonStarters:
    def __init__(self) -> None:
        self._timeouts: dict[str, list[Fault]] = {}
        self._cleared: set[str] = set()

    def note(self, result: MatchResult) -> None:
        for seat in result.seats:
            if seat.fault and seat.fault.kind == FaultKind.TIMEOUT and seat.fault.move < 0:
                self._timeouts.setdefault(seat.player, []).append(seat.fault)
            else:
                self._cleared.add(seat.player)

    def mark(self, spec: MatchSpec) -> MatchSpec:
        known = {
            seat.id: self._timeouts[seat.id][0]
            for seat in spec.seats
            if seat.id not in self._cleared and len(self._timeouts.get(seat.id, ())) >= STRIKES
        }
        return replace(spec, known_faults=known) if known else spec
