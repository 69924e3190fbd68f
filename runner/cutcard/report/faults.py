"""Words for a player's faults."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from cutcard.core.faults import FaultKind
from cutcard.core.text import count
from cutcard.scoring.standings import MatchFault
from cutcard.scoring.summary import Incident, Tally

RULES = {
    FaultKind.LOAD: "A submission must hold exactly one player, which builds and starts.",
    FaultKind.EXCEPTION: "A player must not raise an exception, in a decision or a notification.",
    FaultKind.INVALID_MOVE: "Every answer must be one that the game's rules allow.",
    FaultKind.TIMEOUT: "A player must keep to the time limits. Waiting for a busy machine is free.",
    FaultKind.EXIT: "A player's process must not crash, or end before its work is done.",
    FaultKind.PROTOCOL: "Each message needs one reply: a line of JSON with the message's id.",
    FaultKind.RESOURCE: "A player must keep to the limits on memory, threads and disk.",
}


def by_cause(incidents: Iterable[Incident]) -> list[list[Incident]]:
    """The commonest cause first."""
    groups: dict[str, list[Incident]] = {}
    for incident in incidents:
        groups.setdefault(incident.fault.cause, []).append(incident)
    return sorted(groups.values(), key=lambda group: -len(group))


def where(fault: MatchFault) -> str:
    return f"first {when(fault.round, fault.at_start)} of match {fault.match}"


def when(round: int, at_start: bool) -> str:
    if at_start:
        return "at the start"
    return f"in round {round}" if round else "before the first round"


def expulsions(group: Sequence[Incident]) -> str:
    first = MatchFault.of(group[0])
    return f"Expelled from {count(len(group), 'match')} ({first.kind}), {where(first)}"


def each_substitution(tally: Tally) -> Iterator[str]:
    """A line for each match that had any."""
    for match, substitutions in tally.substitutions.items():
        rounds: dict[str, list[str]] = {}
        for round, cause in substitutions.each:
            rounds.setdefault(cause, []).append(str(round))
        parts = [
            f"round{'s' * (len(x) > 1)} {', '.join(x)} ({cause})" for cause, x in rounds.items()
        ]
        if unlisted := substitutions.count - len(substitutions.each):
            parts.append(f"and {unlisted:,} more")
        yield f"Match {match}: {'; '.join(parts)}"
