"""Words for a player's faults."""

from __future__ import annotations

from collections.abc import Sequence

from cutcard.core.errors import FaultKind, cause_of
from cutcard.core.text import count
from cutcard.scoring.standings import MatchFault

RULES = {
    FaultKind.LOAD: "A submission must hold exactly one player, which builds and starts.",
    FaultKind.EXCEPTION: "A player must not raise an exception, in a decision or a notification.",
    FaultKind.INVALID_MOVE: "Every answer must be one that the game's rules allow.",
    FaultKind.TIMEOUT: "A player must keep to the time limits. Waiting for a busy machine is free.",
    FaultKind.EXIT: "A player's process must keep running until the match is over.",
    FaultKind.PROTOCOL: "Each message needs one reply: a line of JSON with the message's id.",
    FaultKind.RESOURCE: "A player must keep to the limits on memory, threads and disk.",
}


def by_cause(faults: Sequence[MatchFault]) -> list[list[MatchFault]]:
    groups: dict[str, list[MatchFault]] = {}
    for fault in faults:
        groups.setdefault(cause_of(fault.kind, fault.detail), []).append(fault)
    return list(groups.values())


def where(fault: MatchFault) -> str:
    when = f"in round {fault.round}" if fault.round else "before play"
    return f"first {when} of match {fault.match}"


def expulsions(first: MatchFault, times: int) -> str:
    return f"Expelled from {count(times, 'match')} ({first.kind}), {where(first)}"
