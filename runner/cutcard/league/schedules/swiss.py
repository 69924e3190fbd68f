"""The Swiss system: everyone plays in every stage, against players of like standing.

Players are their places in the standings, from 0. Effort is limited by a count, not a time, so
that the result is the same everywhere.
"""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated

import pydantic

from cutcard.store.records import Contest, Meeting

from .schedule import Field, Group, Schedule, Seeded, Stages

Tables = list[list[int]]
Met = Sequence[Mapping[int, int]]  # how often each player has met each other

_MOST_STEPS = 200_000


@dataclass(frozen=True)
class SwissKeys(Seeded):
    stages: Annotated[int, pydantic.Field(ge=1, le=1000)] | None = None


class Swiss(Schedule):
    name = "swiss"
    Keys = SwissKeys
    takes_opponents = False

    def _length(self, field: Field) -> int:
        """By default, as many halvings as leave one player."""
        return int(self.keys.stages or (len(field.players) - 1).bit_length())

    def count(self, field: Field) -> int:
        return self._length(field) * -(-(len(field.players) - _byes(field)) // field.seats)

    def objection(self, field: Field, matches: int) -> str | None:
        return "a contest needs two players at a table" if field.seats < 2 else None

    def stages(self, field: Field) -> Stages:
        card, stages = _Scorecard(field.players), []
        for number in range(self._length(field)):
            tables, byes = card.pair(field) if number else _opening(field)
            results = yield tables
            played = [
                Meeting(table, tuple(round(scores[id_], 9) for id_ in table), plays=(number,))
                for table, scores in zip(tables, results, strict=True)
            ]
            stages.append((*played, *(Meeting((id_,), (None,)) for id_ in byes)))
            card.add(stages[-1])
        points = {id_: float(total / len(stages)) for id_, total in card.points.items()}
        by = "points over the stages, and then by the mean points of the opponents"
        return Contest(tuple(stages), card.ranks(), by, points)


def _byes(field: Field) -> int:
    left_over = len(field.players) % field.seats
    return 0 if left_over > 1 and field.has_fillers else left_over


def _opening(field: Field) -> tuple[list[Group], Group]:
    """The seeds are dealt round the tables, so that the best do not meet at once."""
    playing = field.players[: len(field.players) - _byes(field)]
    full = len(playing) // field.seats
    seated, left_over = playing[: full * field.seats], playing[full * field.seats :]
    tables = [seated[start::full] for start in range(full)]
    if left_over:
        tables.append(left_over)
    return tables, field.players[len(playing) :]


class _Scorecard:
    def __init__(self, seeds: Group) -> None:
        self.points = dict.fromkeys(seeds, Fraction())
        self._met: dict[str, Counter[str]] = {id_: Counter() for id_ in seeds}
        self._byes: Counter[str] = Counter()

    def add(self, stage: Sequence[Meeting]) -> None:
        for table in stage:
            if len(table.ids) == 1:
                self._byes.update(table.ids)
            for one, other in itertools.permutations(table.ids, 2):
                self._met[one][other] += 1
            for id_, points in table.points.items():
                self.points[id_] += points

    def _merits(self) -> dict[str, tuple[Fraction, Fraction]]:
        """Best first. Equals stay in the order of their seeds."""
        merits = {}
        for id_, met in self._met.items():
            theirs = sum((self.points[other] * times for other, times in met.items()), Fraction())
            merits[id_] = (self.points[id_], theirs / max(met.total(), 1))
        return dict(sorted(merits.items(), key=lambda each: each[1], reverse=True))

    def ranks(self) -> dict[str, int]:
        first: dict[object, int] = {}
        return {id_: first.setdefault(m, n) for n, (id_, m) in enumerate(self._merits().items(), 1)}

    def pair(self, field: Field) -> tuple[list[Group], Group]:
        order = list(self._merits())
        place = {id_: index for index, id_ in enumerate(order)}
        met = [{place[other]: n for other, n in self._met[id_].items()} for id_ in order]
        tables, byes = _arrange(field, met, [self._byes[id_] for id_ in order])
        return [tuple(order[n] for n in table) for table in tables], tuple(order[n] for n in byes)


def _arrange(field: Field, met: Met, byes_had: list[int]) -> tuple[Tables, Sequence[int]]:
    """Byes go to the lowest of those who have had fewest, unless that forces a repeat."""
    players = range(len(met))
    queue = sorted(players, key=lambda each: (byes_had[each], -each))
    first_choice = queue[: _byes(field)]

    def without(byes: Sequence[int]) -> list[int]:
        return [each for each in players if each not in byes]

    tables = quick_tables(without(first_choice), field.seats, met)
    if repeats(tables, met):
        search = Search(field.seats, met)
        most = max((byes_had[each] for each in first_choice), default=0)
        owed = [each for each in first_choice if byes_had[each] < most]
        equals = [each for each in queue if byes_had[each] == most]
        for more in itertools.combinations(equals, len(first_choice) - len(owed)):
            if found := search.tables(without([*owed, *more])):
                return found, [*owed, *more]
            if search.is_spent:
                break
    return tables, first_choice


def repeats(tables: Tables, met: Met) -> int:
    return sum(met[a].get(b, 0) for table in tables for a, b in itertools.combinations(table, 2))


def quick_tables(players: Sequence[int], seats: int, met: Met) -> Tables:
    """From the top down, each table takes the nearest players who are new to it. Then mend."""
    left, tables = list(players), []
    while left:
        table = [left.pop(0)]
        while left and len(table) < seats:
            chosen = next((each for each in left if not _clashes(each, table, met)), None)
            if chosen is None:
                chosen = min(left, key=lambda each: _clashes(each, table, met))
            table.append(chosen)
            left.remove(chosen)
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
