"""A match that is being played: what its seats and its engine share."""

import re
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from cutcard.core import Ask, Game
from cutcard.core.game import public_rules
from cutcard.core.referee import MoveLog
from cutcard.core.seeds import player_seed
from cutcard.sandbox.own_clock import MatchClock
from cutcard.sandbox.sandbox import Sandbox

from . import protocol
from .spec import MatchSpec, Terms

_PATROL_INTERVAL = 0.05
_A_DAY = 86_400.0
RELAYING = r"\.command\b|\.start\("
STARTING_A_PROGRAM = r"subprocess|\bos\.(system|popen)|table\.run|\.run\(\["

# Is given a seat, its question and answer, and what it printed meanwhile.
Overhear = Callable[[int, Ask | None, object, str], None]


@dataclass(eq=False)
class LiveMatch:
    spec: MatchSpec
    game: Game
    sandbox: Sandbox
    snapshots: Path
    overhear: Overhear | None = None
    plain: Collection[tuple[int, str]] = ()  # the seats and calls whose whole numbers become ints

    def __post_init__(self) -> None:
        self.limits = limits = self.spec.terms.limits
        if not self.spec.timed:
            self.limits = replace(limits, move=_A_DAY, start=_A_DAY, match=_A_DAY, questions={})
        self.moves, self.clock = MoveLog(), MatchClock()
        self.watched: list[Callable[[], object]] = []  # what the patrol calls for each process
        self.seats: dict[int, Any] = {}  # those that are processes
        self._next_patrol = time.monotonic() + _PATROL_INTERVAL

    @property
    def built(self) -> str:
        """The folder of what the game's `build` made, if it made anything."""
        digest = max(seat.program.engine for seat in self.spec.seats)
        return digest and str(self.snapshots.absolute() / digest)

    @property
    def relays(self) -> bool:
        """Whether its engine may start the players' programs, or listen for them."""
        return engine_mentions(self.spec.terms, self.snapshots, RELAYING)

    def seed_of(self, seat: int) -> int:
        given = self.spec.player_seed
        return player_seed(self.spec.deal, seat) if given is None else given

    @property
    def starts_programs(self) -> bool:
        return engine_mentions(self.spec.terms, self.snapshots, STARTING_A_PROGRAM)

    def greeting(self, seat: int) -> bytes:
        terms = self.spec.terms
        rules = public_rules(self.game, terms.setup)
        return protocol.start(self.game.name, terms, rules, seat, self.seed_of(seat))

    def patrol(self) -> None:
        """Look at every seat, since a thread can go over a cap while it is another's turn."""
        if time.monotonic() > self._next_patrol:
            for inspect in self.watched:
                inspect()
            self._next_patrol = time.monotonic() + _PATROL_INTERVAL


def engine_mentions(terms: Terms, snapshots: Path, pattern: str) -> bool:
    """By its Python. What few engines need is then set up only for those."""
    return any(_mentions(snapshots / each.snapshot, pattern) for each in terms.game_plugins)


@cache
def _mentions(snapshot: Path, pattern: str) -> bool:
    return any(re.search(pattern.encode(), path.read_bytes()) for path in snapshot.rglob("*.py"))
