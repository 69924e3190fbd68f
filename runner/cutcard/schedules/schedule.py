"""What a schedule provides."""

from __future__ import annotations

from collections.abc import Generator, Iterable
from dataclasses import dataclass
from typing import Annotated, Any

import pydantic

from cutcard.settings.parts import Part

Group = tuple[str, ...]  # the contestants at one table
Results = Iterable[dict[str, float]]  # for each group of a stage, its players' mean scores
Stages = Generator[Iterable[Group], Results, None]


@dataclass(frozen=True)
class TablesEach:
    tables_each: Annotated[int, pydantic.Field(ge=1, le=10**6)] = 20


@dataclass(frozen=True)
class Field:
    players: tuple[str, ...]  # the contestants' ids, as listed
    seats: int  # never more than there are players
    tables_each: int
    seed: str


class Schedule(Part):
    """Override `tables`, or `stages` if who meets whom depends on the results."""

    Keys: type[Any] = TablesEach
    takes_opponents = True  # whether the league's `opponents` take the seats that are left
    one_at_a_table = False  # whether contestants never meet
    same_deals = False  # whether every table gets the same cards

    def tables(self, field: Field) -> Iterable[Group]:
        """Each table's contestants, in the order of the seats. Others take any that are left."""
        raise NotImplementedError(f"the schedule {self.name} has neither tables nor stages")

    def stages(self, field: Field) -> Stages:
        """Yield each stage's tables, and be sent its results."""
        yield self.tables(field)

    def count(self, field: Field) -> int:
        """How many tables there are, or will be. By default, those of the first stage."""
        return sum(1 for _ in next(self.stages(field)))

    def objection(self, field: Field, matches: int) -> str | None:
        """Why a league of this size should not be played in this way."""
        return None
