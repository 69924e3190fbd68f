"""Words for a player's faults."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from cutcard.core.faults import Fault, FaultKind, Reason
from cutcard.core.text import count
from cutcard.league.scoring.standings import MatchFault
from cutcard.league.scoring.summary import Incident, Tally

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


def by_cause(incidents: Iterable[Incident]) -> list[list[Incident]]:
    """One player's, the commonest first. The same exception from another line is another bug."""
    groups: dict[tuple[str, str], list[Incident]] = {}
    for incident in incidents:
        fault = incident.fault
        groups.setdefault((fault.cause, _raised_at(fault)), []).append(incident)
    return sorted(groups.values(), key=lambda group: -len(group))


def _raised_at(fault: Fault) -> str:
    """The innermost frame alone, since a search reaches one bug at many depths."""
    trace = fault.facts.get("quote", "") if fault.reason == Reason.RAISED else ""
    python, java = (re.findall(f"^  {word} .*", trace, re.MULTILINE) for word in ("File", "at"))
    return str(python[-1] if python else java[0] if java else "")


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
