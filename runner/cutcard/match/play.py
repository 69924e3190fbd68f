"""Play one match."""

from __future__ import annotations

import contextlib
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path

from cutcard.core import Game, Round
from cutcard.core.errors import CutcardError, RunnerError
from cutcard.core.referee import Referee, new_table
from cutcard.sandbox.sandbox import Sandbox

from .result import MatchResult, SeatResult
from .seats import Seats
from .spec import MatchSpec


def play_match(
    spec: MatchSpec,
    game: Game,
    sandbox: Sandbox,
    snapshots: Path,
    watch: Callable[[Round], None] | None = None,
) -> MatchResult:
    """Whatever the players do, this returns. If we or the game fail, it raises RunnerError."""
    with our_errors(game), contextlib.closing(Seats(spec, game, sandbox, snapshots)) as seats:
        guards = sandbox.guards
        table = new_table(game, spec.terms.setup, spec.deal)
        outcome = Referee(game, table, seats, substitute=spec.terms.substitute, watch=watch).run()
    results = tuple(
        SeatResult(
            player=spec.seats[number - 1].id,
            name=seat.name,
            score=outcome.scores[number],
            fault=outcome.faults.get(number),
            substitutions=outcome.substitutions.get(number),
            usage=seat.usage,
            log=seat.log,
        )
        for number, seat in seats.all.items()
    )
    return MatchResult(spec.id, spec.deal, results, outcome.moves, guards)


@contextlib.contextmanager
def our_errors(game: Game) -> Iterator[None]:
    try:
        yield
    except (CutcardError, BrokenPipeError):  # the latter is from a spectator that has left
        raise
    except OSError as error:
        raise RunnerError(f"this machine failed: {error}") from error
    except (Exception, SystemExit) as error:
        trace = "".join(traceback.format_exception(error, limit=-3)).rstrip()
        raise RunnerError(
            f"the game {game.name} failed, through no player's fault:\n{trace}"
        ) from error
