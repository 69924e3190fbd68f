"""A player as a league file or a download lists it, before anything has been read."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from cutcard.core.text import Note
from cutcard.sdk._loader import holds_id

from .intake.files import Item


class Recipe(NamedTuple):
    """How to run a player in any language."""

    command: tuple[str, ...]
    build: tuple[str, ...]


NO_RECIPE = Recipe((), ())
PYTHON_STARTER, JAVA_STARTER = "my_player.py", "MyPlayer.java"  # in a game without an `entry`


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
    repairs: tuple[Note, ...] = ()  # made already, in taking it from a download
    other_ids: tuple[str, ...] = ()  # that its files may be named after, such as a school id

    @property
    def ids(self) -> list[str]:
        return [self.id, *self.other_ids]

    def is_named_in(self, name: str) -> bool:
        return any(holds_id(name, each) for each in self.ids)
