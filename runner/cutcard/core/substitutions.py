"""A seat's faults that the league forgave."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

from .faults import Fault, FaultKind
from .text import count

_MOST_CAUSES, _MOST_LISTED = 5, 100

# Recorded in place of a substituted answer, which may be huge, so that a replay substitutes too.
SUBSTITUTED = {
    kind: {"\0": "invalid" if kind == FaultKind.INVALID_MOVE else kind.value} for kind in FaultKind
}


@dataclass(frozen=True)
class Substitutions:
    count: int
    first: Fault
    others: tuple[Fault, ...] = ()  # the first of each further cause
    later: tuple[tuple[int, str], ...] = ()  # the round and cause of each one after the first

    @property
    def examples(self) -> tuple[Fault, ...]:
        return (self.first, *self.others)

    @property
    def each(self) -> tuple[tuple[int, str], ...]:
        """The round and cause of each substitution. Only the first 100 are kept."""
        return ((self.first.round, self.first.cause), *self.later)

    def and_then(self, fault: Fault) -> Substitutions:
        others, later = self.others, self.later
        if len(others) < _MOST_CAUSES - 1 and all(fault.cause != x.cause for x in self.examples):
            others += (fault,)
        if len(later) < _MOST_LISTED - 1:
            later += ((fault.round, fault.cause),)
        return Substitutions(self.count + 1, self.first, others, later)


def moves_in(substitutions: Collection[Substitutions]) -> str:
    """Such as "3 invalid moves", or "3 moves" if there were other causes too."""
    kinds = {fault.kind for each in substitutions for fault in each.examples}
    noun = "invalid move" if kinds == {FaultKind.INVALID_MOVE} else "move"
    return count(sum(each.count for each in substitutions), noun)
