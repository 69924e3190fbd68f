"""A player as a league file or a download lists it, before anything has been read."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from .files import Item, Repair


class Recipe(NamedTuple):
    """How to run a player in any language."""

    command: tuple[str, ...]
    build: tuple[str, ...]


NO_RECIPE = Recipe((), ())


@dataclass(frozen=True)
class Origin:
    """Where in a course platform's download a submission was."""

    platform: str
    owner: str  # the id that the platform gave it, which may be a group's
    attachment: tuple[str, str] | None = None  # Canvas's number for one of its files, and its name
    anonymous: bool = False
    longer_ids: tuple[str, ...] = ()  # what its id may be, where the names do not settle it


@dataclass(frozen=True)
class Entry:
    id: str
    builtin: str | None = None  # or else `items`
    items: Callable[[], Iterable[Item]] = tuple
    path: Path | None = None  # where it came from
    player: str = ""  # the class, where there are several
    command: tuple[str, ...] = ()
    build: tuple[str, ...] = ()
    ranked: bool = True

    # What a course platform's download says about it.
    student: str | None = None
    late: bool | None = None
    late_by: timedelta | None = None
    submitted: datetime | None = None
    repairs: tuple[Repair, ...] = ()
    other_ids: tuple[str, ...] = ()  # such as the school id in the name of its zip
    origins: tuple[Origin, ...] = ()  # several where members of a team each handed it in

    team: str | None = None
    owned_by_team: bool = False  # its id is the team's, and no student's
    more_items: tuple[Callable[[], Iterable[Item]], ...] = ()  # other members' reports
    chosen: bool = False  # by the teacher, from among a team's different submissions

    @property
    def ids(self) -> list[str]:
        return [self.id, *self.other_ids]
