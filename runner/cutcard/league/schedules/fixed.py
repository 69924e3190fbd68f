"""The schedules whose tables are all known before play."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable

from cutcard.league.settings.parts import NoKeys

from .balance import balanced_tables
from .schedule import Field, Group, Schedule

_MOST_ROUND_ROBIN_MATCHES = 200_000


class RoundRobin(Schedule):
    name = "round_robin"
    Keys = NoKeys
    takes_opponents = False

    def tables(self, field: Field) -> Iterable[Group]:
        return itertools.combinations(field.players, field.seats)

    def count(self, field: Field) -> int:
        return math.comb(len(field.players), field.seats)

    def objection(self, field: Field, matches: int) -> str | None:
        if self.count(field) <= 1000 or matches <= _MOST_ROUND_ROBIN_MATCHES:
            return None
        return (
            f"a round robin of {len(field.players):,} players has {self.count(field):,} tables "
            f"and {matches:,} matches, which is past the limit of {_MOST_ROUND_ROBIN_MATCHES:,}. "
            "Use these lines instead:\n\nschedule: balanced\ntables_each: 20"
        )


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
