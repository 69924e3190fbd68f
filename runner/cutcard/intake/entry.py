"""A player as a league file or a download lists it, before anything has been read."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from .files import Item, Repair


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
    submitted: datetime | None = None
    repairs: tuple[Repair, ...] = ()
    other_ids: tuple[str, ...] = ()  # such as the school id in the name of its zip

    @property
    def ids(self) -> list[str]:
        return [self.id, *self.other_ids]
