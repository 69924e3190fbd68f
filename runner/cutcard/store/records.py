"""What a results folder says about its league and its entrants, and the stored form of each.

Stored results must open in every later version. So a field added to any type that is stored
needs a default, and none may be renamed or removed without a migration.
"""

from __future__ import annotations

import dataclasses
import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any, TypeVar

from pydantic import ConfigDict, TypeAdapter, ValidationError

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
    warnings: tuple[str, ...]
    unit: str  # of the game's scores
    cost_unit: str  # of the mistakes
    file: str
    cutcard: str  # the version that ran it
    schedule_keys: dict[str, Any] = field(default_factory=dict)
    scoring_keys: dict[str, Any] = field(default_factory=dict)
    coaching: bool = True
    roster: tuple[Enrolled, ...] = ()
    is_cumulative: bool = False
    opponents: tuple[str, ...] | None = None  # or the filler; None if a release stored it
    untried: tuple[str, ...] | None = None  # in a kit's league, the criteria that it lacks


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
    repairs: tuple[str, ...] = ()
    routine_repairs: tuple[str, ...] = ()  # those that the student need not hear of
    guesses: tuple[str, ...] = ()  # the kinds of `Guess` among the repairs
    student: str | None = None
    late: bool | None = None
    submitted: str | None = None  # in ISO format
    other_ids: tuple[str, ...] = ()
    team: str | None = None
    failed_trials: tuple[str, ...] = ()  # the matches for which it was left out, if it was

    @property
    def version(self) -> str:
        """Equal for entrants that are the same in a match's id."""
        program = self.program
        parts = [*(program.known_as or (program.digest, program.arguments)), program.failure]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]

    @property
    def readable(self) -> bool:
        """Whether a program was found in what was handed in, even one that does not work."""
        return bool(self.builtin or (self.content and self.source))


class Newer(ValueError):
    """A record has something that this version has never heard of."""


class Damaged(ValueError):
    """A record is not one that any version wrote."""


def dump(record: Any) -> str | None:
    return None if record is None else json.dumps(dataclasses.asdict(record))


def load(kind: type[T], text: str, upgrade: Callable[[Any], Any] = lambda fields: fields) -> T:
    name = getattr(kind, "__name__", kind)
    try:
        loaded: tuple[T] = _adapter(kind).validate_python([upgrade(json.loads(text))])  # type: ignore[arg-type]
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
