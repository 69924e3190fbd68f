"""Words for a player's faults."""

from cutcard.core.faults import Fault, FaultKind, Reason
from cutcard.league.scoring.standings import MatchFault

RULES = {
    FaultKind.LOAD: "A submission must hold exactly one player, which builds and starts.",
    FaultKind.EXCEPTION: "A player must not raise an exception, in a decision or a notification.",
    FaultKind.INVALID_MOVE: "Every answer must be one that the game's rules allow.",
    FaultKind.TIMEOUT: "A player must keep to the time limits. Waiting for a busy machine is free.",
    FaultKind.EXIT: "A player's process must not crash, or end before its work is done.",
    FaultKind.PROTOCOL: "Each message needs one reply: a line of JSON with the message's id.",
    FaultKind.RESOURCE: "A player must keep to the limits on memory, threads and disk.",
}


def rule_of(fault: Fault) -> str:
    if fault.reason == Reason.FORBIDDEN_IMPORT:
        return "A player must keep to the course's rules on imports."
    return RULES[fault.kind]


def when(fault: Fault | MatchFault) -> str:
    if fault.at_start:
        return "at the start"
    return f"in round {fault.round}" if fault.round else "before the first round"


def where(match: str, fault: Fault | MatchFault) -> str:
    return f"first {when(fault)} of match {match}"
