"""What a game yields, and what a spectator of a match gets."""

import copy
from collections.abc import Collection, Generator, Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Any

from .faults import Fault, PlayerError
from .legal import Legal


class _Everyone(Enum):
    EVERYONE = "everyone"


EVERYONE = _Everyone.EVERYONE
_SEVERAL = (tuple, list, set, frozenset, range)


# Ask, Tell and Move are not frozen, because freezing triples the cost of making one.
@dataclass(slots=True)
class Ask:
    """A question for one seat. The `yield` gives back a legal answer, whatever the player does."""

    seat: int
    name: str
    view: dict[str, Any]
    legal: Legal
    safe_move: object  # played for a seat that is expelled


@dataclass(slots=True)
class Tell:
    """An event. It has no default audience, so that nothing is public by accident."""

    name: str
    data: dict[str, Any]
    to: int | Collection[int] | _Everyone

    def reaches(self, seat: int) -> bool:
        return self.to is EVERYONE or seat in self.listeners

    @property
    def listeners(self) -> Collection[Any]:
        """The seats that `to` names, if it is not EVERYONE."""
        return self.to if isinstance(self.to, _SEVERAL) else (self.to,)


@dataclass(slots=True)
class Expel:
    """A fault that only the game can see. A hosted game judges answers for itself."""

    seat: int
    error: PlayerError


Step = Ask | Tell | Expel
Play = Generator[Step, Any, None]


@dataclass
class Move:
    """A question with the answer that was played."""

    ask: Ask
    answer: Any
    forced: bool  # the referee played the safe move
    slip: Fault | None = None  # the forgiven fault that forced it, if any


@dataclass(frozen=True)
class Round:
    """All that happened in one round. Round 0 is the start-up."""

    number: int
    steps: list[Tell | Move]
    scores: Mapping[int, float]  # each seat's score when the round was over
    expelled: Mapping[int, Fault]  # the seats that were expelled in this round
    cut_off: Mapping[int, int]  # for each of those, how many of the steps came before that


_UNCHANGING = frozenset({str, int, float, bool, type(None)})


def as_it_is_now(value: Any) -> Any:
    """A copy of a view, an event's data or an answer. A game may go on to change its own."""
    if type(value) is dict:
        parts: Iterable[tuple[Any, Any]] = value.items()
    elif type(value) is list:
        parts = enumerate(value)
    else:
        return value if type(value) in _UNCHANGING else copy.deepcopy(value)
    copied = value.copy()
    for key, part in parts:
        if type(part) not in _UNCHANGING:
            copied[key] = as_it_is_now(part)
    return copied
