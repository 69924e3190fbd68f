"""Play one match."""

from __future__ import annotations

import contextlib
import traceback
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from cutcard.core import Game, Round
from cutcard.core.errors import CutcardError, RunnerError
from cutcard.core.faults import Fault, Reason
from cutcard.core.referee import Players, Referee, new_table
from cutcard.core.text import one_line
from cutcard.sandbox.sandbox import Sandbox

from .result import MatchResult, SeatResult
from .seats import Overhear, Seats
from .spec import MatchSpec, Program


def play_match(
    spec: MatchSpec,
    game: Game,
    sandbox: Sandbox,
    snapshots: Path,
    watch: Callable[[Round], None] | None = None,
    guests: Players | None = None,
    overhear: Overhear | None = None,
) -> MatchResult:
    """Whatever the players do, this returns. If we or the game fail, it raises RunnerError."""
    seats = Seats(spec, game, sandbox, snapshots, guests, overhear)
    with our_errors(game), contextlib.closing(seats):
        guards = sandbox.guards
        coached = {number for number, seat in enumerate(spec.seats, 1) if seat.ranked}
        table = new_table(game, spec.terms.setup, spec.deal, spec.luck, coached)
        outcome = Referee(game, table, seats, substitute=spec.terms.substitute, watch=watch).run()
    results = []
    for entrant, (number, seat) in zip(spec.seats, seats.all.items(), strict=True):
        fault, substitutions = outcome.faults.get(number), outcome.substitutions.get(number)
        fault = fault and _placed(fault, entrant.program)
        if substitutions:
            substitutions = replace(
                substitutions, first=_placed(substitutions.first, entrant.program)
            )
        results.append(
            SeatResult(
                player=entrant.id,
                name=seat.name,
                score=outcome.scores[number],
                fault=fault,
                substitutions=substitutions,
                usage=seat.usage,
                log=seat.log,
                luck=outcome.luck.get(number),
                stakes=outcome.stakes.get(number),
                mistakes=outcome.mistakes.get(number, ()),
            )
        )
    return MatchResult(spec.id, spec.deal, tuple(results), outcome.moves, guards)


def _placed(fault: Fault, program: Program) -> Fault:
    """A bad answer or a timeout has no traceback, so point to the method that was asked."""
    place = program.places.get(fault.facts.get("method", ""))
    if place is None or fault.reason == Reason.RAISED:
        return fault
    return replace(fault, facts=fault.facts | {"place": one_line(place, 1100)})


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
