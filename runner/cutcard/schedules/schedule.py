"""Who shares a table with whom."""

from __future__ import annotations

import itertools
import math
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass

from cutcard.core import hookimpl
from cutcard.plugins import Registry

from .balance import balanced_tables


@dataclass(frozen=True)
class Field:
    players: tuple[str, ...]  # the contestants' ids, as listed
    seats: int  # never more than there are players
    tables_each: int
    seed: str


class Schedule(ABC):
    name: str
    same_deals = False  # whether every table gets the same cards

    @abstractmethod
    def tables(self, field: Field) -> Iterable[tuple[str, ...]]:
        """Each table's contestants. Opponents or fillers take any seats that are left."""

    def count(self, field: Field) -> int:
        """How many tables there are. Override it if listing them is slow."""
        return sum(1 for _ in self.tables(field))


class RoundRobin(Schedule):
    name = "round_robin"

    def tables(self, field: Field) -> Iterable[tuple[str, ...]]:
        return itertools.combinations(field.players, field.seats)

    def count(self, field: Field) -> int:
        return math.comb(len(field.players), field.seats)


class Balanced(Schedule):
    name = "balanced"

    def tables(self, field: Field) -> Iterable[tuple[str, ...]]:
        ids = sorted(field.players)  # so that reordering the list changes nothing
        for table in balanced_tables(len(ids), field.seats, self.count(field), field.seed):
            yield tuple(ids[index] for index in table)

    def count(self, field: Field) -> int:
        return -(-len(field.players) * field.tables_each // field.seats)


class Gauntlet(Schedule):
    name = "gauntlet"
    same_deals = True

    def tables(self, field: Field) -> Iterable[tuple[str, ...]]:
        return [(player,) for player in field.players]


ROUND_ROBIN, BALANCED, GAUNTLET = RoundRobin(), Balanced(), Gauntlet()


@hookimpl
def cutcard_schedules() -> list[Schedule]:
    return [ROUND_ROBIN, BALANCED, GAUNTLET]


def find(registry: Registry) -> dict[str, Schedule]:
    return registry.collect("cutcard_schedules", [sys.modules[__name__]])
