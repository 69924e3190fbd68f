"""The legal answers to a question: how to check one, describe them, and pick one at random."""

import json
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from random import Random

from .wire import as_sent

_MOST_LISTED = 40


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

    def _index(self, answer: object) -> int | None:
        return next((n for n, each in enumerate(self._as_sent) if _same(each, answer)), None)

    def allows(self, answer: object) -> bool:
        return self._index(answer) is not None

    def meaning(self, answer: object) -> object:
        return self.choices[self._index(answer) or 0]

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
