"""From a schedule's tables to the list of matches: deals, seat orders and rotations."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from cutcard.core.seeds import derive, shuffled
from cutcard.core.text import ConfigError, RunnerError, worded
from cutcard.match.spec import Entrant, MatchSpec
from cutcard.programs.entry import Entry
from cutcard.store.folder import results_at
from cutcard.store.history import Names
from cutcard.store.records import Contest
from cutcard.store.series import seed_of_series
from cutcard.store.store import SAMPLES_IN_A_SERIES, Fixture

from .league import League
from .schedules.schedule import Draw, Field, Group, Results, TablesEach
from .scoring.standings import final_standings
from .settings.keys import path_from
from .settings.league_file import Rotation

MOST_MATCHES = 2_000_000
Step = tuple[str, list[Fixture]]  # an entrant, and the matches that it needs


class Plan:
    """A league's matches, a stage at a time. They are made on demand, to take no memory."""

    def __init__(
        self,
        league: League,
        seed: str,
        entrants: Mapping[str, Entrant],
        names: Names | None = None,
        series: Mapping[str, int] | None = None,
    ) -> None:
        self._league, self._seed, self._entrants, self._names = league, seed, entrants, names
        self._series = series or {}  # of the ranked entrants
        self._stages = league.schedule.stages(_field(league, derive(seed, "schedule")))
        self._meetings: Counter[Group] = Counter()
        self._samples = 0  # those of earlier stages
        self.stage = 0
        self.contest: Contest | None = None  # so far, from a schedule that gives ranks
        self._take(next(self._stages))

    def advance(self, results: Results) -> bool:
        """Go on to the next stage, if there is one."""
        try:
            tables = self._stages.send(results)
        except StopIteration as end:
            self.contest = end.value
            return False
        self._samples += self._league.deals * len(self.tables)
        self.stage += 1
        self._take(tables)
        return True

    def _take(self, tables: Iterable[Group]) -> None:
        league = self._league
        contestants = {entry.id for entry in league.contestants}
        self.tables = list(map(tuple, tables))
        self.contest = tables.so_far if isinstance(tables, Draw) else None
        self._times = []  # how often each table's group has met, counting that table
        for table in self.tables:
            is_full = len(_line_ups(league, table)[0]) == league.terms.setup.seats
            if not is_full or len(contestants.intersection(table)) != len(table):
                raise RunnerError(f"the schedule {league.schedule.name} gave a bad table: {table}")
            members = tuple(sorted(table))
            self._meetings[members] += 1
            self._times.append(self._meetings[members])

    def fixtures(self, deals: range | None = None) -> Iterator[Fixture]:
        """Deal by deal, so that a run that is cut short has treated everyone alike."""
        sittings = list(self._sittings())
        for deal in deals or range(self._league.deals):
            for index, series in sittings:
                yield from self._of_deal(deal, index, series)

    def further(self, had: dict[str, int], wanted: Mapping[str, int]) -> Iterator[Step]:
        """What each entrant of a gauntlet lacks in turn, to have its `wanted` deals.

        The reference players need those deals too, unless a classmate has `had` them already.
        """
        for id_, deals in wanted.items():
            series, fixtures = self._series[id_], list[Fixture]()
            shared = max(number for each, number in had.items() if self._series[each] == series)
            for index, (player,) in enumerate(self.tables):
                if player == id_ or player not in self._series:
                    for deal in range(had.get(player, shared), deals):
                        fixtures += self._of_deal(deal, index, series)
            had = had | {id_: deals}
            yield id_, fixtures

    def _of_deal(self, deal: int, index: int, series: int) -> Iterator[Fixture]:
        league, table, seed = self._league, self.tables[index], seed_of_series(self._seed, series)
        owners, members = league.schedule.dealt_for(table), sorted(table)
        key = derive(seed, "deal", deal, self._times[index], *owners)
        sample = self._samples + deal * len(self.tables) + index if owners else deal
        sample += series * SAMPLES_IN_A_SERIES
        if league.rotation == "none":
            orders = _line_ups(league, table)
        else:
            orders = [shuffled(each, key, "seats") for each in _line_ups(league, members)]
        for order in orders:
            for seating in map(tuple, _seatings(order, league.rotation)):
                yield Fixture(self._id(key, seating), sample, self.stage, index, key, seating)

    def _sittings(self) -> Iterator[tuple[int, int]]:
        """Each table's place, with the series of its newest work, which nobody there has seen.

        Where tables share their deals, a reference player sits once for each series in use.
        """
        in_use = sorted(set(self._series.values())) or [0]
        for index, table in enumerate(self.tables):
            own = [self._series[id_] for id_ in table if id_ in self._series]
            if own or self._league.schedule.dealt_for(table):
                yield index, max(own, default=0)
            else:
                yield from ((index, series) for series in in_use)

    def spec(self, fixture: Fixture, luck: bool = False) -> MatchSpec:
        seats = tuple(self._entrants[each] for each in fixture.players)
        return MatchSpec(self._league.terms, fixture.deal, seats, luck, stored_as=fixture.match)

    def _id(self, deal: str, players: Group) -> str:
        if self._names:
            return self._names.of_match(self._league.terms, deal, players)
        return MatchSpec(self._league.terms, deal, tuple(self._entrants[x] for x in players)).id


def seeded(league: League, out: Path) -> League:
    """With a contest's field in the order of its seeds."""
    if not (seeds := league.schedule.seeds):
        return league
    entries = {each.id: each for each in league.contestants if each.ranked}
    ranks = _seeding(league, out)
    if ranks and ranks.keys().isdisjoint(entries):
        raise ConfigError(f"{league.file}: seeding: none of its players is a contestant here")
    field, notes = seeds.field(list(entries), ranks)
    contestants = tuple(entries[id_] for id_ in field)
    return replace(league, contestants=contestants, notes=(*league.notes, *notes))


def drawn(league: League, seed: str, out: Path) -> League:
    """With those whom the seeding leaves level in an order that tells nothing of the class list."""
    ranks = _seeding(league, out)
    order = sorted(league.contestants, key=lambda each: derive(seed, "order", each.id))
    order.sort(key=lambda each: ranks.get(each.id, math.inf))
    return replace(league, contestants=tuple(order))


def _seeding(league: League, out: Path) -> dict[str, int]:
    """The ranks in the league that `seeding` names, if it names one."""
    seeds = league.schedule.seeds
    if not (seeds and seeds.seeding and seeds.seeding != "listed" and league.file):
        return {}
    folder = results_at(path_from(seeds.seeding, league.file.parent))
    try:
        if folder.resolve() == out.resolve():
            raise ConfigError("it names this league's own results, which a run replaces")
        return {row.id: row.rank for row in final_standings(folder).standings}
    except ConfigError as error:
        raise ConfigError(f"{league.file}: seeding: {error}") from None


def _field(league: League, seed: str = "") -> Field:
    players = tuple(entry.id for entry in league.contestants)
    tables_each = getattr(league.schedule.keys, "tables_each", TablesEach.tables_each)
    seats = min(league.terms.setup.seats, len(players))
    return Field(players, seats, tables_each, seed, has_fillers=bool(league.others))


def _line_ups(league: League, table: Sequence[str]) -> list[list[str]]:
    others = [entry.id for entry in league.others]
    return league.schedule.line_ups(table, others, league.terms.setup.seats)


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
    field = _field(league)
    line_ups = _line_ups(league, league.schedule.typical_table(field))
    return league.schedule.count(field) * len(line_ups)


def count_samples(league: League) -> int:
    """On how many different deals a contestant plays."""
    field = _field(league)
    if not league.schedule.dealt_for(field.players):
        return league.deals
    return league.deals * (count_tables(league) * field.seats // len(field.players))


def count_matches(league: League) -> int:
    first = _line_ups(league, league.schedule.typical_table(_field(league)))[0]
    rotations = {"none": 1, "cyclic": len(first)}.get(league.rotation) or (
        math.factorial(len(first)) // math.prod(map(math.factorial, Counter(first).values()))
    )
    return count_tables(league) * league.deals * rotations


def count_own_matches(league: League) -> int | None:
    """How many a contestant plays. None if that depends on contestants who are not known yet."""
    field = _field(league)
    if not league.schedule.one_at_a_table:
        return count_matches(league) * field.seats // len(field.players) if field.players else None
    return count_matches(replace(league, contestants=(Entry("anyone"),)))


def check_size(league: League) -> None:
    """Refuse a league that could not be finished."""
    matches = count_matches(league)
    if objection := league.schedule.objection(_field(league), matches):
        raise ConfigError(f"{league.file}: schedule: {objection}")
    if matches > MOST_MATCHES:
        raise ConfigError(
            worded("too_many_matches", file=league.file, matches=matches, most=MOST_MATCHES)
        )
