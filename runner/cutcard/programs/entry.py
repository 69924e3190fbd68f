"""A player as a league file or a download lists it, before anything has been read."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from .intake.files import Item, Repair


class Recipe(NamedTuple):
    """How to run a player in any language."""

    command: tuple[str, ...]
    build: tuple[str, ...]


NO_RECIPE = Recipe((), ())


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
    origins: tuple[Any, ...] = ()  # several where members of a team each handed it in
    doubts: tuple[Any, ...] = ()  # what was guessed about it, for the teacher to look into

    belongs_to: str | None = None  # the student or team, where its id does not say
    candidates: tuple[str, ...] = ()  # the students it may belong to, if that is unsettled
    team: str | None = None
    owned_by_team: bool = False  # its id is the team's, and no student's
    more_items: tuple[Callable[[], Iterable[Item]], ...] = ()  # other members' reports
    chosen: bool = False  # by the teacher, from among a team's different submissions

    @property
    def student_id(self) -> str:
        return self.belongs_to or self.id

    @property
    def ids(self) -> list[str]:
        return [self.id, *self.other_ids]
