"""A knock-out: the better half of each table goes through, until one table is left.

Those who go through take over their table's best places in the bracket. So the bracket is fixed
from the start, and whoever beats the first seed gets its path.
"""

import itertools
from collections.abc import Iterator, Sequence

from cutcard.store.records import Contest, Meeting

from .schedule import Draw, Field, Schedule, Seeded, Stages

_Stage = tuple[Meeting, ...]
_RANKED_BY = "how far a player got"
_MOST_REPLAYS = 3  # of a tied table, each with the league's number of deals


class Knockout(Schedule):
    name = "knockout"
    Keys = Seeded
    takes_opponents = False
    adds_up = False
    caveat = "A table that ends in a tie plays more matches than that."

    def count(self, field: Field) -> int:
        return sum(map(len, _stage_sizes(field)))

    def objection(self, field: Field, matches: int) -> str | None:
        if field.seats < 2:
            return "a contest needs two players at a table"
        if not field.has_fillers and min(map(min, _stage_sizes(field))) < field.seats:
            return (
                f"{len(field.players)} players do not fill the first stage's tables, and the game "
                "has no filler; change `top` or `seats`"
            )
        return None

    def stages(self, field: Field) -> Stages:
        seed = {id_: number for number, id_ in enumerate(field.players)}
        bracket, plays = list(field.players), itertools.count()
        stages: list[_Stage] = []
        ranks: dict[str, int] = {}
        length = len(list(_stage_sizes(field)))
        while len(bracket) > 1:
            is_final = len(bracket) <= field.seats
            places = _places(len(bracket), field.seats)
            tables = [_Table([bracket[n] for n in each], seed, is_final) for each in places]
            byes = bracket[: min(map(min, places))]
            while waiting := [table for table in tables if not table.is_settled]:
                so_far = _so_far(stages, byes, tables, ranks, length)
                play, results = next(plays), (yield Draw([each.ids for each in waiting], so_far))
                for table, scores in zip(waiting, results, strict=True):
                    table.add(play, scores)
            stages.append(_stage(byes, tables))
            heirs = {
                place: id_
                for table, own in zip(tables, places, strict=True)
                for place, id_ in zip(own, table.through, strict=False)
            }
            bracket = byes + [heirs[place] for place in sorted(heirs)]
            if is_final:
                ranks = {id_: n for n, id_ in enumerate(tables[0].order, 1)} | ranks
            else:
                out = [id_ for table in tables for id_ in table.order[table.going_on :]]
                ranks = dict.fromkeys(sorted(out, key=seed.__getitem__), len(bracket) + 1) | ranks
        return Contest(tuple(stages), ranks, _RANKED_BY)


class _Table:
    def __init__(self, ids: Sequence[str], seed: dict[str, int], is_final: bool) -> None:
        self.ids = tuple(ids)
        self._seed = seed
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


def _stage(byes: Sequence[str], tables: Sequence[_Table]) -> _Stage:
    return (*(Meeting((id_,), (None,), (id_,)) for id_ in byes), *(t.record() for t in tables))


def _so_far(
    over: list[_Stage], byes: list[str], tables: list[_Table], ranks: dict[str, int], length: int
) -> Contest:
    """An unfinished contest. Players in the present stage share the worst rank they can get."""
    to_come, seated = length - len(over) - 1, [id_ for table in tables for id_ in table.ids]
    sure = len(byes) + sum(table.going_on for table in tables) + 1 if to_come else len(seated)
    still_in = (*byes, *(id_ for t in tables for id_ in (t.through if t.is_settled else t.ids)))
    ranks = dict.fromkeys((*still_in, *seated), sure) | ranks
    stages = (*over, _stage(byes, tables))
    return Contest(stages, ranks, _RANKED_BY, still_in=still_in, stages_to_come=to_come)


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
