"""Tables of players of like standing, who have not met if that can be avoided.

Players are their places in the standings, from 0. Effort is limited by a count, not a time, so
that the result is the same everywhere.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence

Tables = list[list[int]]
Met = Sequence[Mapping[int, int]]  # how often each player has met each other

_MOST_STEPS = 200_000


def repeats(tables: Tables, met: Met) -> int:
    return sum(met[a].get(b, 0) for table in tables for a, b in itertools.combinations(table, 2))


def quick_tables(players: Sequence[int], seats: int, met: Met) -> Tables:
    """From the top down, each table takes the nearest players who are new to it. Then mend."""
    left, tables = list(players), []
    while left:
        table = [left.pop(0)]
        while left and len(table) < seats:
            fresh = next((each for each in left if not _clashes(each, table, met)), None)
            table.append(
                min(left, key=lambda x: _clashes(x, table, met)) if fresh is None else fresh
            )
            left.remove(table[-1])
        tables.append(table)
    while any([_swap_away(index, tables, met) for index in reversed(range(len(tables)))]):  # noqa: C419
        pass
    return sorted(map(sorted, tables))


def _clashes(player: int, others: Sequence[int], met: Met) -> int:
    return sum([met[player].get(other, 0) for other in others])


def _swap_away(index: int, tables: Tables, met: Met) -> bool:
    """Make the nearest exchange that leaves fewer repeats."""
    table = tables[index]
    if not repeats([table], met):
        return False
    for other in sorted(range(len(tables)), key=lambda each: abs(each - index))[1:]:
        there = tables[other]
        for one, two in itertools.product(table, there):
            staying, hosts = [x for x in table if x != one], [x for x in there if x != two]
            before = _clashes(one, staying, met) + _clashes(two, hosts, met)
            if _clashes(two, staying, met) + _clashes(one, hosts, met) < before:
                tables[index], tables[other] = [*staying, two], [*hosts, one]
                return True
    return False


class Search:
    """Tries every way to seat the players with no repeat, for when the quick way leaves some."""

    def __init__(self, seats: int, met: Met) -> None:
        self._seats, self._met = seats, met
        self._steps = 0

    @property
    def is_spent(self) -> bool:
        return self._steps > _MOST_STEPS

    def tables(self, left: Sequence[int]) -> Tables | None:
        if not left:
            return []
        self._steps += len(left) ** 2 // 20
        if self.is_spent:
            return None
        fresh = {a: [b for b in left if b != a and not self._met[a].get(b)] for a in left}
        hardest = min(left, key=lambda each: len(fresh[each]))
        nearest = sorted(fresh[hardest], key=lambda each: abs(each - hardest))
        for size in dict.fromkeys([min(self._seats, len(left)), len(left) % self._seats]):
            for table in self._completions([hardest], nearest, size) if size else ():
                rest = self.tables([each for each in left if each not in table])
                if rest is not None:
                    return sorted([sorted(table), *rest])
        return None

    def _completions(self, table: list[int], fresh: list[int], size: int) -> Iterator[list[int]]:
        if len(table) == size:
            yield table
            return
        for index, player in enumerate(fresh):
            self._steps += 1
            if self.is_spent:
                return
            others = [each for each in fresh[index + 1 :] if not self._met[player].get(each)]
            yield from self._completions([*table, player], others, size)
