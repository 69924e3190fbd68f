"""Tables at which everyone plays equally often, and pairs meet as evenly as we can find.

A perfect design exists only for some sizes, so this deals the seats out and then swaps
players between tables, to bring down the sum of the squares of the pairs' meetings.
Swaps leave each player's number of tables as it was.
"""

from __future__ import annotations

import math
from collections import Counter
from random import Random

from cutcard.core.seeds import derive, shuffled

_SWAPS_TRIED = 200_000  # a count, not a time, so that the result is the same everywhere
_TRIES_PER_SEAT = 10


def balanced_tables(players: int, seats: int, count: int, seed: str) -> list[list[int]]:
    tables = _deal(players, seats, count, seed)
    if 1 < seats < players:
        # Of all Random's methods, only `random` is promised to repeat on other Pythons.
        _even_out(tables, players, Random(int(derive(seed, "swaps"), 16)))
    return tables


def _deal(players: int, seats: int, count: int, seed: str) -> list[list[int]]:
    """Seat everyone once, in a random order, and then again, until the tables are full."""
    order: list[int] = []
    while len(order) < seats * count:
        seated = order[len(order) - len(order) % seats :]  # at the table that is half full
        lap = shuffled(range(players), seed, "lap", len(order))
        order += sorted(lap, key=seated.__contains__)
    return [order[start : start + seats] for start in range(0, seats * count, seats)]


def _even_out(tables: list[list[int]], players: int, random: Random) -> None:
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
    while tries < _SWAPS_TRIED:
        uneven = _uneven_seats(tables, met, math.floor(mean), math.ceil(mean))
        if not uneven:
            return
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


def _uneven_seats(
    tables: list[list[int]], met: list[Counter[int]], fewest: int, most: int
) -> list[tuple[list[int], int]]:
    """The seats of players who meet someone too often there, or anyone too seldom."""
    everyone = range(len(met))
    lonely = {p for p in everyone if fewest and any(met[p][q] < fewest for q in everyone if q != p)}
    return [
        (table, index)
        for table in tables
        for index, player in enumerate(table)
        if player in lonely or max([met[player].get(other, 0) for other in table]) > most
    ]
