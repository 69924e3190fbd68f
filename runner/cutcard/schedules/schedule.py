"""What a schedule provides."""

from __future__ import annotations

from collections.abc import Generator, Iterable
from dataclasses import dataclass
from typing import Annotated, Any

import pydantic

from cutcard.settings.parts import Part
from cutcard.settings.section import Text
from cutcard.store.contest import Contest

Group = tuple[str, ...]  # the contestants at one table
Results = Iterable[dict[str, float]]  # for each group of a stage, its players' mean scores
Stages = Generator[Iterable[Group], Results, Contest | None]


@dataclass(frozen=True)
class TablesEach:
    tables_each: Annotated[int, pydantic.Field(ge=1, le=10**6)] = 20


@dataclass(frozen=True)
class Seeded:
    """The keys of a contest, whose field comes in the order of its seeds."""

    seeding: Text | None = None
    top: Annotated[int, pydantic.Field(ge=2, le=10**6)] | None = None


@dataclass(frozen=True)
class Field:
    players: tuple[str, ...]  # the contestants' ids, as listed
    seats: int  # never more than there are players
    tables_each: int
    seed: str
    has_fillers: bool = False  # whether a table may have fewer players than seats


class Schedule(Part):
    """Override `tables`, or `stages` if who meets whom depends on the results."""

    Keys: type[Any] = TablesEach
    takes_opponents = True  # whether the league's `opponents` take the seats that are left
    one_at_a_table = False  # whether contestants never meet
    same_deals = False  # whether every table gets the same cards

    @property
    def is_contest(self) -> bool:
        return isinstance(self.keys, Seeded)

    def tables(self, field: Field) -> Iterable[Group]:
        """Each table's contestants, in the order of the seats. Others take any that are left."""
        raise NotImplementedError(f"the schedule {self.name} has neither tables nor stages")

    def stages(self, field: Field) -> Stages:
        """Yield each stage's tables, and be sent its results. It may return the ranks."""
        yield self.tables(field)
        return None

    def count(self, field: Field) -> int:
        """How many tables there are, or will be. By default, those of the first stage."""
        return sum(1 for _ in next(self.stages(field)))

    def objection(self, field: Field, matches: int) -> str | None:
        """Why a league of this size should not be played in this way."""
        return None
