"""The schedules that come with cutcard, given through the same hook as a plugin's."""

import itertools
import math
import sys
from collections import Counter
from collections.abc import Iterable
from random import Random

from cutcard.core import hookimpl
from cutcard.core.seeds import derive, shuffled
from cutcard.core.text import worded
from cutcard.league.settings.keys import NoKeys
from cutcard.plugins import Registry

from .contests import Knockout, Swiss, Tables
from .schedule import Field, Group, Schedule

_MOST_ROUND_ROBIN_MATCHES = 200_000
_SWAPS_TRIED = 200_000  # a count, not a time, so that the result is the same everywhere
_TRIES_PER_SEAT = 10
_Seat = tuple[list[int], int]  # a table, and a place at it


class RoundRobin(Schedule):
    name = "round_robin"
    Keys = NoKeys
    takes_opponents = False

    def tables(self, field: Field) -> Iterable[Group]:
        return itertools.combinations(field.players, field.seats)

    def count(self, field: Field) -> int:
        return math.comb(len(field.players), field.seats)

    def objection(self, field: Field, matches: int) -> str | None:
        players, tables, most = len(field.players), self.count(field), _MOST_ROUND_ROBIN_MATCHES
        if tables <= 1000 or matches <= most:
            return None
        return worded("big_round_robin", players=players, tables=tables, matches=matches, most=most)


class Balanced(Schedule):
    name = "balanced"
    takes_opponents = False

    def tables(self, field: Field) -> Iterable[Group]:
        ids = sorted(field.players)  # so that reordering the list changes nobody's tables
        listed = {id_: place for place, id_ in enumerate(field.players)}
        for table in balanced_tables(len(ids), field.seats, self.count(field), field.seed):
            yield tuple(sorted((ids[index] for index in table), key=listed.__getitem__))

    def count(self, field: Field) -> int:
        return -(-len(field.players) * field.tables_each // field.seats)


class Gauntlet(Schedule):
    name = "gauntlet"
    Keys = NoKeys
    one_at_a_table = True
    same_deals = True

    def tables(self, field: Field) -> Iterable[Group]:
        return [(player,) for player in field.players]


def balanced_tables(players: int, seats: int, count: int, seed: str) -> Tables:
    """A perfect design exists only for some sizes, so this deals the seats out and then swaps.

    Swaps bring down the sum of the squares of the pairs' meetings, and leave each player's
    number of tables as it was.
    """
    order: list[int] = []
    while len(order) < seats * count:  # each lap seats everyone once, in a random order
        seated = order[len(order) - len(order) % seats :]  # at the table that is half full
        lap = shuffled(range(players), seed, "lap", len(order))
        order += sorted(lap, key=seated.__contains__)
    tables = [order[start : start + seats] for start in range(0, seats * count, seats)]
    if 1 < seats < players:
        # Of all Random's methods, only `random` is promised to repeat on other Pythons.
        _even_out(tables, players, Random(int(derive(seed, "swaps"), 16)))
    return tables


def _even_out(tables: Tables, players: int, random: Random) -> None:
    met: list[Counter[int]] = [Counter() for _ in range(players)]

    def meet(player: int, others: list[int], times: int) -> None:
        for other in others:
            met[player][other] += times
            met[other][player] += times

    for table in tables:
        for index, player in enumerate(table):
            meet(player, table[:index], 1)

    seats = len(tables[0])
    mean = len(tables) * seats * (seats - 1) / (players * (players - 1))
    tries = 0
    while tries < _SWAPS_TRIED and (uneven := _uneven_seats(tables, met, mean)):
        for table, index in uneven * _TRIES_PER_SEAT:
            tries += 1
            there = tables[int(random.random() * len(tables))]
            place = int(random.random() * seats)
            one, two = table[index], there[place]
            if one in there or two in table or tries > _SWAPS_TRIED:
                continue
            left = [each for each in table if each != one and each not in there]
            joined = [each for each in there if each != two and each not in table]
            ones, twos = met[one].get, met[two].get
            change = 2 * len(left)
            change += sum([twos(each, 0) - ones(each, 0) for each in left])
            change += sum([ones(each, 0) - twos(each, 0) for each in joined])
            # An occasional step backwards gets a small league out of a dead end.
            if change <= 0 or (change == 1 and random.random() < 0.02 * (1 - tries / _SWAPS_TRIED)):
                meet(one, left, -1)
                meet(two, joined, -1)
                meet(one, joined, 1)
                meet(two, left, 1)
                table[index], there[place] = two, one


def _uneven_seats(tables: Tables, met: list[Counter[int]], mean: float) -> list[_Seat]:
    """The seats of players who meet someone too often there, or anyone too seldom."""
    everyone, fewest, most = range(len(met)), math.floor(mean), math.ceil(mean)
    lonely = {p for p in everyone if fewest and any(met[p][q] < fewest for q in everyone if q != p)}
    return [
        (table, index)
        for table in tables
        for index, player in enumerate(table)
        if player in lonely or max([met[player].get(other, 0) for other in table]) > most
    ]


@hookimpl
def cutcard_schedules() -> list[Schedule]:
    return [RoundRobin(), Balanced(), Gauntlet(), Swiss(), Knockout()]


def schedules_in(registry: Registry) -> dict[str, Schedule]:
    return registry.collect("cutcard_schedules", [sys.modules[__name__]])
