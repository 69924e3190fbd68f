"""A match that is being played: what its seats and its engine share."""

import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path

from cutcard.core import Ask, Game
from cutcard.core.game import public_rules
from cutcard.core.referee import MoveLog
from cutcard.core.seeds import player_seed
from cutcard.sandbox.own_clock import MatchClock
from cutcard.sandbox.sandbox import Sandbox

from . import protocol
from .spec import MatchSpec

_PATROL_INTERVAL = 0.05
_A_DAY = 86_400.0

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
        self._next_patrol = time.monotonic() + _PATROL_INTERVAL

    def greeting(self, seat: int) -> bytes:
        spec, terms = self.spec, self.spec.terms
        seed = player_seed(spec.deal, seat) if spec.player_seed is None else spec.player_seed
        rules = public_rules(self.game, terms.setup)
        return protocol.start(self.game.name, terms, rules, seat, seed)

    def patrol(self) -> None:
        """Look at every seat, since a thread can go over a cap while it is another's turn."""
        if time.monotonic() > self._next_patrol:
            for inspect in self.watched:
                inspect()
            self._next_patrol = time.monotonic() + _PATROL_INTERVAL
