"""From a schedule's tables to the list of matches: deals, seat orders and rotations."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from cutcard.core.errors import ConfigError, RunnerError
from cutcard.core.seeds import derive, shuffled
from cutcard.league.league import League, Rotation
from cutcard.match.spec import Entrant, MatchSpec
from cutcard.schedules.schedule import ROUND_ROBIN, Field

MOST_ROUND_ROBIN_MATCHES = 200_000
MOST_MATCHES = 2_000_000


class Fixture(NamedTuple):
    sample: int  # matches with the same cards have the same number
    spec: MatchSpec


class Plan:
    """A league's matches. They are made on demand, so that a long list takes no memory."""

    def __init__(self, league: League, seed: str) -> None:
        self._league = league
        self._seed = seed
        listed = {entry.id: index for index, entry in enumerate(league.contestants)}
        self._tables = []
        for table in league.schedule.tables(_field(league, derive(seed, "schedule"))):
            if (
                len(listed.keys() & table) != len(table)
                or len(_filled(league, table)) != league.terms.setup.seats
            ):
                raise RunnerError(f"the schedule {league.schedule.name} gave a bad table: {table}")
            self._tables.append(sorted(table, key=listed.__getitem__))

    def fixtures(self, entrants: Mapping[str, Entrant]) -> Iterator[Fixture]:
        """Deal by deal, so that a run that is cut short has treated everyone alike."""
        league = self._league
        for deal in range(league.deals):
            seen: Counter[tuple[str, ...]] = Counter()
            for index, table in enumerate(self._tables):
                members = tuple(sorted(table))
                seen[members] += 1
                if league.schedule.same_deals:
                    sample, key = deal, derive(self._seed, "deal", deal, seen[members])
                else:
                    # Keyed by who is there, so that it outlasts changes to the other tables.
                    sample = deal * len(self._tables) + index
                    key = derive(self._seed, "deal", deal, seen[members], *members)
                if league.rotation == "none":
                    order = _filled(league, table)
                else:
                    order = shuffled(_filled(league, members), key, "seats")
                for seating in _seatings(order, league.rotation):
                    seats = tuple(entrants[each] for each in seating)
                    yield Fixture(
                        sample, MatchSpec(league.terms, key, seats, league.adjusts_for_luck)
                    )


def _field(league: League, seed: str) -> Field:
    players = tuple(entry.id for entry in league.contestants)
    return Field(players, min(league.terms.setup.seats, len(players)), league.tables_each, seed)


def _filled(league: League, table: Sequence[str]) -> list[str]:
    others = itertools.cycle(entry.id for entry in league.others)
    return [*table, *itertools.islice(others, max(league.terms.setup.seats - len(table), 0))]


def _seatings(order: list[str], rotation: Rotation) -> Iterator[Sequence[str]]:
    if rotation == "none":
        yield order
    elif rotation == "cyclic":
        yield from (order[turn:] + order[:turn] for turn in range(len(order)))
    elif not order:
        yield ()
    else:  # every order, but copies of one opponent are not told apart
        for first in dict.fromkeys(order):
            rest = list(order)
            rest.remove(first)
            yield from ((first, *others) for others in _seatings(rest, rotation))


def count_tables(league: League) -> int:
    return league.schedule.count(_field(league, ""))


def count_matches(league: League) -> int:
    first = _filled(league, _first_table(league))
    rotations = {"none": 1, "cyclic": len(first)}.get(league.rotation) or (
        math.factorial(len(first)) // math.prod(map(math.factorial, Counter(first).values()))
    )
    return count_tables(league) * league.deals * rotations


def _first_table(league: League) -> Sequence[str]:
    field = _field(league, "")
    return field.players[: 1 if league.schedule.same_deals else field.seats]


def check_size(league: League) -> None:
    """Refuse a league that could not be finished."""
    matches, tables = count_matches(league), count_tables(league)
    if league.schedule is ROUND_ROBIN and tables > 1000 and matches > MOST_ROUND_ROBIN_MATCHES:
        raise ConfigError(
            f"{league.file}: schedule: a round robin of {len(league.contestants):,} players has "
            f"{tables:,} tables and {matches:,} matches, which is past the limit of "
            f"{MOST_ROUND_ROBIN_MATCHES:,}. Use these lines instead:\n\n"
            "schedule: balanced\ntables_each: 20"
        )
    if matches > MOST_MATCHES:
        raise ConfigError(
            f"{league.file}: this makes {matches:,} matches, which is past the limit of "
            f"{MOST_MATCHES:,}; use fewer deals or tables, or `rotation: cyclic`"
        )
