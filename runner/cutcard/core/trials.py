"""Short matches that test one player, against seats that the referee plays itself."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from random import Random

from .steps import Ask
from .table import Setup

_SHORT = 20


@dataclass(frozen=True)
class Sparring:
    """How the other seats answer: at random, unless `always` has the question's name."""

    always: Mapping[str, object] = field(default_factory=dict)

    def answer(self, question: Ask, random: Random) -> object:
        if question.name in self.always:
            return self.always[question.name]
        return question.legal.sample(random)


@dataclass(frozen=True)
class Trial:
    name: str
    setup: Setup
    seat: int  # of the player under test
    sparring: Sparring
    cases: tuple[str, ...] = ()  # what each round is there to test

    # A sweep tries many cases quickly, in a match that the league could not have. So a fault in
    # it proves nothing: given the fault's round, this gives the trials to play in its place.
    retry: Callable[[int], Iterable[Trial]] | None = None


def every_seat(setup: Setup, sparring: Sparring) -> Iterator[Trial]:
    """A match of full length first, to try the totals of time and memory; then short ones."""
    yield Trial("a whole match in seat 1", setup, 1, sparring)
    short = replace(setup, rounds=min(setup.rounds, _SHORT))
    for seat in range(2, setup.seats + 1):
        yield Trial(f"seat {seat}", short, seat, sparring)
