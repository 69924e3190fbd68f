"""What a schedule provides."""

import itertools
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import pydantic

from cutcard.core.text import Note
from cutcard.league.settings.keys import Part, Text
from cutcard.store.records import Contest

Group = tuple[str, ...]  # the contestants at one table
Results = Iterable[dict[str, float]]  # for each group of a stage, its players' mean scores
Stages = Generator[Iterable[Group], Results, Contest | None]


@dataclass(frozen=True)
class Draw:
    """A stage's tables, with what the standings should show until they have been played."""

    tables: Sequence[Group]
    so_far: Contest

    def __iter__(self) -> Iterator[Group]:
        return iter(self.tables)


@dataclass(frozen=True)
class TablesEach:
    tables_each: Annotated[int, pydantic.Field(ge=1, le=10**6)] = 20


@dataclass(frozen=True)
class Seeded:
    """The keys of a contest, whose players come in the order of their seeding."""

    seeding: Text | None = None
    top: Annotated[int, pydantic.Field(ge=2, le=10**6)] | None = None

    def field(self, ids: Sequence[str], ranks: Mapping[str, int]) -> tuple[list[str], list[Note]]:
        """Those who take part, best first, and any notes. `ranks` are from `seeding`."""
        order = sorted(ids, key=lambda id_: ranks.get(id_, len(ranks) + 1))
        field, notes = order[: self.top], []
        if ranks and (unknown := [id_ for id_ in order if id_ not in ranks]):
            notes.append(Note.of("unseeded", ids=unknown))
        if absent := [id_ for id_ in list(ranks)[: self.top] if id_ not in ids]:
            notes.append(Note.of("seeds_absent", ids=absent))
        if level := [x for x in order[len(field) :] if ranks.get(x, 0) == ranks.get(field[-1])]:
            notes.append(Note.of("top_splits_a_tie", ids=level, rank=ranks[field[-1]]))
        return field, notes


@dataclass(frozen=True)
class Field:
    players: tuple[str, ...]  # the contestants' ids, as listed
    seats: int  # never more than there are players
    tables_each: int
    seed: str
    has_fillers: bool = False  # whether a table may have fewer players than seats


class Schedule(Part):
    """Override `tables`, or `stages` if who meets whom depends on the results.

    The attributes set the default answers of the other methods, which are what cutcard asks.
    """

    Keys: type[Any] = TablesEach
    takes_opponents = True  # whether the league's `opponents` take the seats that are left
    one_at_a_table = False  # whether contestants never meet
    same_deals = False  # whether every table gets the same deals
    adds_up = True  # whether its scores could give the ranks, as in a cumulative season
    caveat = ""  # a sentence on why more tables may be played than `count` gives

    @property
    def seeds(self) -> Seeded | None:
        """How a contest orders its field. Other schedules take everyone, as listed."""
        return Seeded(self.keys.seeding, self.keys.top) if isinstance(self.keys, Seeded) else None

    @property
    def has_stages(self) -> bool:
        """Whether who meets whom may depend on the results."""
        return type(self).stages is not Schedule.stages

    def tables(self, field: Field) -> Iterable[Group]:
        """Each table's contestants, in the order of the seats. Others take any that are left."""
        raise NotImplementedError(f"the schedule {self.name} has neither tables nor stages")

    def stages(self, field: Field) -> Stages:
        """Yield each stage's tables, and be sent its results. It may return the ranks."""
        yield self.tables(field)
        return None

    def count(self, field: Field) -> int:
        """How many tables there are, or will be. By default, those of the first stage."""
        return sum(1 for _ in next(self.stages(field)))

    def objection(self, field: Field, matches: int) -> str | None:
        """Why a league of this size should not be played in this way."""
        return "a contest needs two players at a table" if self.seeds and field.seats < 2 else None

    def typical_table(self, field: Field) -> Group:
        return field.players[: 1 if self.one_at_a_table or self.same_deals else field.seats]

    def line_ups(self, table: Sequence[str], others: Sequence[str], seats: int) -> list[list[str]]:
        """The table with its empty seats taken. At two seats, each opponent has a turn."""
        if seats == 2 and len(table) == 1 and others and self.one_at_a_table:
            return [[*table, other] for other in dict.fromkeys(others)]
        return [[*table, *itertools.islice(itertools.cycle(others), max(seats - len(table), 0))]]

    def dealt_for(self, table: Group) -> list[str]:
        """The ids that a table's deals are drawn from, so that other tables cannot change them."""
        return [] if self.same_deals else sorted(table)

    def check_for_grading(self, names_players: bool) -> Iterator[tuple[str, str]]:
        """Each key that rules out marks, and why. A rubric may name players to compare with."""
        elsewhere = "mark in a gauntlet, with a `rank` criterion that is `from` this league"
        if self.seeds and self.seeds.top:
            yield "top", f"leaves students without matches; {elsewhere}"
        if self.seeds and names_players:
            yield "grading", f"the players that it names cannot join a contest; {elsewhere}"
