"""What a game yields, with the legal answers, and what its players and spectators get."""

import copy
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Generator, Iterable
from dataclasses import dataclass
from enum import Enum
from random import Random
from typing import Any

import orjson

from .faults import Fault, PlayerError

_MOST_LISTED = 40


def plain(value: Any) -> Any:
    """For a JSON encoder's `default`: NumPy's arrays as lists, and its numbers as Python's."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, tuple):  # a named one
        return list(value)
    raise TypeError(f"JSON cannot hold a {type(value).__name__}")


def encode(fields: Any, whose: str = "a value") -> bytes:
    try:
        return orjson.dumps(fields, plain, orjson.OPT_NON_STR_KEYS)
    except TypeError as error:
        for key in fields if type(fields) is dict else ():  # to say which is at fault
            encode([fields[key]], f"{whose}, in its field {key}")
        raise TypeError(f"{whose} cannot be sent to a player: {error.__cause__ or error}") from None


def as_sent(value: Any) -> Any:
    """A copy, as a player gets it."""
    return orjson.loads(encode(value))


class Legal(ABC):
    """The legal answers to a question. Extend it for answers of another shape."""

    __slots__ = ()

    @abstractmethod
    def allows(self, answer: object) -> bool:
        """Whether `answer`, which may be any JSON value, is legal."""

    @abstractmethod
    def describe(self) -> str:
        """Words that complete "the answer must be"."""

    @abstractmethod
    def sample(self, random: Random) -> object:
        """Some legal answer."""

    def meaning(self, answer: object) -> object:
        """What the game gets for a legal answer."""
        return answer

    def prompt(self) -> str:
        """Words that complete "answer with", for a person."""
        return self.describe()

    def read(self, text: str) -> object:
        """What a person means by typing this. It need not be legal."""
        try:
            return None if text.lower() in ("none", "null", "pass", "quit") else json.loads(text)
        except (ValueError, RecursionError):
            return text


class _YesOrNo(Legal):
    def allows(self, answer: object) -> bool:
        return answer is True or answer is False

    def describe(self) -> str:
        return "true or false"

    def sample(self, random: Random) -> object:
        return random.random() < 0.5

    def prompt(self) -> str:
        return "y or n"

    def read(self, text: str) -> object:
        words = {"y": True, "yes": True, "true": True, "n": False, "no": False, "false": False}
        return words.get(text.lower(), text)


YES_OR_NO: Legal = _YesOrNo()


@dataclass(slots=True)
class WholeNumber(Legal):
    """From `low` to `high`, both included."""

    low: int
    high: int
    or_null: bool = False

    def allows(self, answer: object) -> bool:
        if answer is None:
            return self.or_null
        return type(answer) is int and self.low <= answer <= self.high  # a bool is not an int

    def describe(self) -> str:
        numbers = f"a whole number from {self.low} to {self.high}"
        return f"{numbers}, or null" if self.or_null else numbers

    def sample(self, random: Random) -> object:
        if self.or_null and random.random() < 0.2:
            return None
        return random.randint(self.low, self.high)


class OneOf(Legal):
    """One of a few values. The game gets back its own, such as a tuple for a player's list."""

    def __init__(self, *choices: object) -> None:
        self.choices = choices
        simple = all(choice is None or type(choice) in (str, int, bool) for choice in choices)
        self._as_sent = choices if simple else as_sent(choices)

    def allows(self, answer: object) -> bool:
        return any(_same(each, answer) for each in self._as_sent)

    def meaning(self, answer: object) -> object:
        return self.choices[next((n for n, x in enumerate(self._as_sent) if _same(x, answer)), 0)]

    def describe(self) -> str:
        shown = [json.dumps(each, ensure_ascii=False) for each in self._as_sent[:_MOST_LISTED]]
        if len(self.choices) > _MOST_LISTED:
            shown.append(f"and {len(self.choices) - _MOST_LISTED:,} more")
        return f"one of {', '.join(shown)}"

    def sample(self, random: Random) -> object:
        return random.choice(self._as_sent)

    def read(self, text: str) -> object:
        """Match typed text to a choice, ignoring quotes, brackets and letter case."""

        def bare(value: object) -> list[str]:
            return re.findall(r"[^\s,()\[\]\"']+", str(value).casefold())

        found = [each for each in self._as_sent if bare(each) == bare(text)]
        if len(found) == 1:
            return found[0]
        yes_or_no = YES_OR_NO.read(text)
        return yes_or_no if self.allows(yes_or_no) else super().read(text)


def _same(one: object, other: object) -> bool:
    """Whether two values are equal as JSON. There, 1.0 equals 1 but true does not."""
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(_same, one, other))
    return one == other and isinstance(one, bool) == isinstance(other, bool)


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
    scores: dict[int, float]  # each seat's score when the round was over
    expelled: dict[int, Fault]  # the seats that were expelled in this round
    cut_off: dict[int, int]  # for each of those, how many of the steps came before that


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
