"""The contests, in which who meets whom depends on the results: Swiss and knock-out."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Annotated

import pydantic

from cutcard.core.text import worded
from cutcard.store.records import Contest, Meeting

from .schedule import Draw, Field, Group, Schedule, Seeded, Stages

Tables = list[list[int]]  # in a Swiss pairing, players are their places in the standings, from 0
Met = Sequence[Mapping[int, int]]  # how often each player has met each other
_Ranks = dict[str, int]

_MOST_STEPS = 200_000  # a count, not a time, so that the result is the same everywhere
_MOST_REPLAYS = 3  # of a tied table, each with the league's number of deals


@dataclass(frozen=True)
class SwissKeys(Seeded):
    stages: Annotated[int, pydantic.Field(ge=1, le=1000)] | None = None


class Swiss(Schedule):
    """Everyone plays in every stage, against players of like standing."""

    name = "swiss"
    Keys = SwissKeys
    takes_opponents = False

    def _length(self, field: Field) -> int:
        """By default, as many halvings as leave one player."""
        return int(self.keys.stages or (len(field.players) - 1).bit_length())

    def count(self, field: Field) -> int:
        return self._length(field) * -(-(len(field.players) - _byes(field)) // field.seats)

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
    tables = [playing[start : full * field.seats : full] for start in range(full)]
    if left_over := playing[full * field.seats :]:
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
    players = set(range(len(met)))
    queue = sorted(players, key=lambda each: (byes_had[each], -each))
    first_choice = queue[: _byes(field)]

    tables = quick_tables(sorted(players - {*first_choice}), field.seats, met)
    if repeats(tables, met):
        search = Search(field.seats, met)
        most = max((byes_had[each] for each in first_choice), default=0)
        owed = [each for each in first_choice if byes_had[each] < most]
        equals = [each for each in queue if byes_had[each] == most]
        for more in itertools.combinations(equals, len(first_choice) - len(owed)):
            if found := search.tables(sorted(players - {*owed, *more})):
                return found, [*owed, *more]
            if search.steps_left < 0:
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
        self.steps_left = _MOST_STEPS

    def tables(self, left: Sequence[int]) -> Tables | None:
        if not left:
            return []
        self.steps_left -= len(left) ** 2 // 20
        if self.steps_left < 0:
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
            self.steps_left -= 1
            if self.steps_left < 0:
                return
            others = [each for each in fresh[index + 1 :] if not self._met[player].get(each)]
            yield from self._completions([*table, player], others, size)


class Knockout(Schedule):
    """The better half of each table goes through, until one table is left.

    Those who go through take over their table's best places in the bracket. So the bracket is fixed
    from the start, and whoever beats the first seed gets its path.
    """

    name = "knockout"
    Keys = Seeded
    takes_opponents = False
    adds_up = False
    caveat = "A table that ends in a tie plays more matches than that."

    def count(self, field: Field) -> int:
        return sum(map(len, _stage_sizes(field)))

    def objection(self, field: Field, matches: int) -> str | None:
        if not field.has_fillers and min(map(min, _stage_sizes(field))) < field.seats:
            return worded("first_stage_unfilled", players=len(field.players))
        return super().objection(field, matches)

    def stages(self, field: Field) -> Stages:
        seed = {id_: number for number, id_ in enumerate(field.players)}
        bracket, plays = list(field.players), itertools.count()
        over, length = Contest((), {}, "how far a player got"), len(list(_stage_sizes(field)))
        while len(bracket) > 1:
            is_final = len(bracket) <= field.seats
            places = _places(len(bracket), field.seats)
            tables = [_Table([bracket[n] for n in each], seed, is_final) for each in places]
            byes = bracket[: min(map(min, places))]
            while waiting := [table for table in tables if not table.is_settled]:
                so_far = _so_far(over, byes, tables, length)
                play, results = next(plays), (yield Draw([each.ids for each in waiting], so_far))
                for table, scores in zip(waiting, results, strict=True):
                    table.add(play, scores)
            heirs: dict[int, str] = {}
            for table, own in zip(tables, places, strict=True):
                heirs.update(zip(own, table.through, strict=False))
            bracket = byes + [heirs[place] for place in sorted(heirs)]
            if is_final:
                ranks = {id_: n for n, id_ in enumerate(tables[0].order, 1)}
            else:
                out = [id_ for table in tables for id_ in table.order[table.going_on :]]
                ranks = dict.fromkeys(sorted(out, key=seed.__getitem__), len(bracket) + 1)
            over = _with_stage(over, byes, tables, ranks)
        return over


class _Table:
    def __init__(self, ids: Sequence[str], seed: dict[str, int], is_final: bool) -> None:
        self.ids, self._seed = tuple(ids), seed
        self.going_on = 1 if is_final else -(-len(ids) // 2)
        self._totals = dict.fromkeys(ids, 0.0)
        self._plays: list[int] = []
        self.is_settled = False

    def add(self, play: int, scores: dict[str, float]) -> None:
        self._plays.append(play)
        self._totals = {id_: total + scores[id_] for id_, total in self._totals.items()}
        self._means = {id_: round(x / len(self._plays), 9) for id_, x in self._totals.items()}
        self.order = sorted(self.ids, key=lambda id_: (-self._means[id_], self._seed[id_]))
        self.through = self.order[: self.going_on]
        last_in, first_out = self.through[-1], self.order[self.going_on]
        is_tied = self._means[last_in] == self._means[first_out]
        self.is_settled = not is_tied or len(self._plays) > _MOST_REPLAYS

    def record(self) -> Meeting:
        if not self.is_settled:
            return Meeting(self.ids, (None,) * len(self.ids), plays=tuple(self._plays))
        scores = tuple(self._means[id_] for id_ in self.ids)
        return Meeting(self.ids, scores, tuple(self.through), tuple(self._plays))


def _with_stage(over: Contest, byes: list[str], tables: list[_Table], ranks: _Ranks) -> Contest:
    stage = (*(Meeting((id_,), (None,), (id_,)) for id_ in byes), *(t.record() for t in tables))
    return replace(over, stages=(*over.stages, stage), ranks=ranks | over.ranks)


def _so_far(over: Contest, byes: list[str], tables: list[_Table], length: int) -> Contest:
    """An unfinished contest. Players in the present stage share the worst rank they can get."""
    to_come, seated = length - len(over.stages) - 1, [id_ for table in tables for id_ in table.ids]
    sure = len(byes) + sum(table.going_on for table in tables) + 1 if to_come else len(seated)
    still_in = (*byes, *(id_ for t in tables for id_ in (t.through if t.is_settled else t.ids)))
    so_far = _with_stage(over, byes, tables, dict.fromkeys((*still_in, *seated), sure))
    return replace(so_far, still_in=still_in, stages_to_come=to_come)


def _sizes(players: int, seats: int) -> list[int]:
    """A stage's tables. The first puts out just enough players for all later tables to be full."""
    if players <= seats:
        return [players]
    out, going_on = seats // 2, -(-seats // 2)
    left = seats
    while (more := left + out * (left // going_on)) < players:
        left = more
    full, rest = divmod(players - left, out)
    return [seats] * full + ([2 * rest] if rest else [])


def _stage_sizes(field: Field) -> Iterator[list[int]]:
    players = len(field.players)
    while field.seats > 1 and players > field.seats:
        yield (sizes := _sizes(players, field.seats))
        players -= sum(size // 2 for size in sizes)
    yield [players]


def _places(players: int, seats: int) -> list[list[int]]:
    """The best places have byes. The rest are dealt to and fro, so that the best meet last."""
    sizes = _sizes(players, seats)
    tables: list[list[int]] = [[] for _ in sizes]
    places = iter(range(players - sum(sizes), players))
    backwards = itertools.cycle([False, True])
    # First the places that should go through, or a short table would get more than its share.
    for room in ([-(-size // 2) for size in sizes], sizes):
        while waiting := [t for t, size in zip(tables, room, strict=True) if len(t) < size]:
            for table in reversed(waiting) if next(backwards) else waiting:
                table.append(next(places))
    return tables
