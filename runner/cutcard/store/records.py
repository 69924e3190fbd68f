"""What a results folder says about its league and its entrants, and the stored form of each.

Stored results must open in every later version. So a field added to any type that is stored
needs a default, and none may be renamed or removed without a migration.
"""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from fractions import Fraction
from functools import cache
from typing import Any, TypeVar

from pydantic import ConfigDict, TypeAdapter, ValidationError

from cutcard.core.faults import Reason
from cutcard.core.text import Audience, Note, one_line
from cutcard.match.hosted.game import BY_WINS
from cutcard.match.spec import Program, Terms

T = TypeVar("T")


@dataclass(frozen=True)
class Enrolled:
    """A row of the roster."""

    id: str
    name: str
    entrant: str | None  # its own, or its team's


@dataclass(frozen=True)
class LeagueRecord:
    name: str
    terms: Terms
    seed: str
    schedule: str
    rotation: str
    deals: int
    scoring: str
    sandbox: str
    notes: tuple[Note, ...]
    unit: str  # of the game's scores
    cost_unit: str  # of the mistakes
    file: str
    cutcard: str  # the version that ran it
    schedule_keys: dict[str, Any] = field(default_factory=dict)
    scoring_keys: dict[str, Any] = field(default_factory=dict)
    coaching: bool = True
    roster: tuple[Enrolled, ...] = ()
    is_cumulative: bool = False
    is_drawn: bool = False  # whether a contest's order came from the seed
    opponents: tuple[str, ...] | None = None  # or the filler; None if a release stored it
    untried: tuple[str, ...] | None = None  # in a kit's league, the criteria that it lacks
    walkover: bool | None = True  # as a hosted game has it; any other plays on after an expulsion
    adds_deals: bool = False  # whether an entrant may have played more than `deals`

    def walkover_at(self, seats: int) -> tuple[bool, bool | None]:
        """The `counts` and `paid` of the other seats in a match with an expulsion."""
        paid = self.walkover if seats == 2 else bool(self.walkover)
        return self.scoring in BY_WINS if paid is None else paid, paid


@dataclass(frozen=True)
class EntrantRecord:
    id: str
    ranked: bool
    program: Program
    builtin: str | None = None
    content: str | None = None  # equal for submissions whose files are the same
    source: str | None = None  # the snapshot of what was handed in, as repaired
    player: str = ""
    command: tuple[str, ...] = ()
    build: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()  # the repairs
    student: str | None = None
    late: bool | None = None
    submitted: str | None = None  # in ISO format
    other_ids: tuple[str, ...] = ()
    team: str | None = None
    failed_trials: tuple[str, ...] = ()  # the matches for which it was left out, if it was
    version: str = ""  # from the store, and equal for entrants that play alike
    series: int = 0  # of the seed's deals, which it plays

    @property
    def repairs(self) -> tuple[str, ...]:
        return tuple(one_line(each.text) for each in self.notes if each.wording)

    @property
    def routine_repairs(self) -> tuple[str, ...]:
        return tuple(one_line(x.text) for x in self.notes if x.audience != Audience.STUDENT)

    @property
    def identity(self) -> dict[str, object]:
        """What decides its play. Nothing that cutcard or a compiler adds is in it."""
        program = self.program
        if program.failure is not None:
            return {"fails": program.reason}
        own = ("builtin", "content", "source", "player", "command", "build")
        fields = {name: getattr(self, name) for name in own}
        fields |= {"choice": program.choice, "imports": program.imports, "fails": False}
        return {name: value for name, value in fields.items() if value is not None}

    def plays_as(self, earlier: "EntrantRecord") -> bool:
        """A record may lack a digest, such as that of a built-in player's files."""
        mine, its = self.program, earlier.program
        if its.reason == Reason.FORMAT_1:  # which did not record why a program failed
            return mine.failure is not None
        # No release recorded the command that ran a staff file.
        is_same_program = (mine.digest, mine.arguments) == (its.digest, its.arguments)
        if self.builtin and self.source and is_same_program:
            return True
        now, then = self.identity, earlier.identity
        same_kind = self.builtin == earlier.builtin
        return same_kind and all(now[name] == then[name] for name in now.keys() & then.keys())

    @property
    def readable(self) -> bool:
        """Whether a program was found in what was handed in, even one that does not work."""
        return bool(self.builtin or (self.content and self.source))


@dataclass(frozen=True)
class Dealt:
    """A snapshot of an entrant's files, and the series of deals that they were given."""

    source: str | None
    series: int


class Newer(ValueError):
    """A record has something that this version has never heard of."""


class Damaged(ValueError):
    """A record is not one that any version wrote."""


def dump(record: Any) -> str | None:
    return None if record is None else json.dumps(asdict(record))


def load(kind: type[T], text: str) -> T:
    name = getattr(kind, "__name__", kind)
    try:
        loaded: tuple[T] = _adapter(kind).validate_python([json.loads(text)])  # type: ignore[arg-type]
    except ValidationError as failure:
        errors = failure.errors()
        unknown = [e for e in errors if e["type"] in ("unexpected_keyword_argument", "enum")]
        where = ".".join(map(str, (unknown or errors)[0]["loc"][1:]))
        raise (Newer if unknown else Damaged)(f"{name}.{where}") from None
    except (ValueError, TypeError, LookupError) as error:
        raise Damaged(f"{name}: {error}") from None
    return loaded[0]


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    # Inside a tuple, since only then does a plain dataclass take the setting.
    return TypeAdapter(tuple[kind], config=ConfigDict(extra="forbid"))


@dataclass(frozen=True)
class Meeting:
    """One table of a stage. A bye is a table of one."""

    ids: tuple[str, ...]
    scores: tuple[float | None, ...]  # by the league's scoring; None for a bye, or until settled
    through: tuple[str, ...] = ()  # in a knock-out, best first
    plays: tuple[int, ...] = ()  # the plan's stages in which it was played: more than one for a tie

    @property
    def points(self) -> dict[str, Fraction]:
        """The share of the others that each outscored, with a tie as half. A bye gives 1."""
        if len(self.ids) == 1:
            return {self.ids[0]: Fraction(1)}
        scores = [score or 0.0 for score in self.scores]
        # Each ties with itself, hence the one half less.
        halves = [sum((own > x) + (own >= x) for x in scores) - 1 for own in scores]
        most = 2 * len(scores) - 2
        return {id_: Fraction(n, most) for id_, n in zip(self.ids, halves, strict=True)}


@dataclass(frozen=True)
class Contest:
    stages: tuple[tuple[Meeting, ...], ...]
    ranks: dict[str, int]  # best first
    ranked_by: str  # words that complete "ranks go by"
    points: dict[str, float] | None = None  # if these take the place of the scores
    # While a knock-out is unfinished.
    still_in: tuple[str, ...] = ()
    stages_to_come: int = 0  # after the one that is being played

    @property
    def is_knockout(self) -> bool:
        return bool(self.still_in) or any(table.through for table in self.tables())

    def tie_breaks(self) -> dict[str, float]:
        """The mean points of each player's opponents, in a contest that has points."""
        points = self.points or {}
        theirs: dict[str, list[float]] = defaultdict(list)
        for table in self.tables() if points else ():
            for id_ in table.ids:
                theirs[id_] += [points[other] for other in table.ids if other != id_]
        return {id_: sum(theirs[id_]) / max(len(theirs[id_]), 1) for id_ in points}

    def tables(self) -> Iterable[Meeting]:
        return (table for stage in self.stages for table in stage)


@dataclass(frozen=True)
class Night:
    """A finished run."""

    digest: str  # equal for runs of the same matches under the same scoring
    finished: str  # in ISO format
    ranks: dict[str, int]
    scores: dict[str, float]
    # What decides whether its matches add to a later run's.
    terms: str = ""  # their digest
    conditions: dict[str, str] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)  # of the entrants
    names: dict[str, str] = field(default_factory=dict)  # for when a player has left
