"""What a question allows. One value checks an answer, words the error and picks random moves."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass
from random import Random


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


class _YesOrNo(Legal):
    def allows(self, answer: object) -> bool:
        return answer is True or answer is False

    def describe(self) -> str:
        return "true or false"

    def sample(self, random: Random) -> object:
        return random.random() < 0.5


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
    """One of a few texts, whole numbers, booleans or None."""

    def __init__(self, *choices: str | int | None) -> None:
        self.choices = choices

    def allows(self, answer: object) -> bool:
        return any(type(answer) is type(choice) and answer == choice for choice in self.choices)

    def describe(self) -> str:
        return "one of " + ", ".join(json.dumps(c, ensure_ascii=False) for c in self.choices)

    def sample(self, random: Random) -> object:
        return random.choice(self.choices)
