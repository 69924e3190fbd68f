"""Play matches in the runner itself, where there are too few to repay starting a worker."""

import contextlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cutcard.core import Game
from cutcard.core.errors import CutcardError
from cutcard.match.play import play_match
from cutcard.match.spec import MatchSpec
from cutcard.sandbox.sandbox import Sandbox

from .pool import Finished
from .worker import Failure, take_a_core


@dataclass(frozen=True)
class InProcess:
    game: Game
    sandbox: Sandbox
    snapshots: Path

    def play(self, specs: Iterator[MatchSpec]) -> Iterator[list[Finished]]:
        return ([self._play_one(spec)] for spec in specs)

    def _play_one(self, spec: MatchSpec) -> Finished:
        try:
            with take_a_core(), contextlib.redirect_stdout(sys.stderr):  # a plugin may print
                game = self.game.with_rules(spec.terms.setup.rules)
                return play_match(spec, game, self.sandbox, self.snapshots)
        except (CutcardError, OSError) as error:
            return Failure.of(spec, error)

    def close(self) -> None:
        """The sandbox is its caller's."""
