"""Play one match."""

from __future__ import annotations

import contextlib
import traceback
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

from cutcard.core import Game, Round
from cutcard.core.errors import CutcardError, GameError, RunnerError
from cutcard.core.faults import Fault, Reason
from cutcard.core.moves import MoveLog
from cutcard.core.referee import Outcome, Referee, new_table
from cutcard.core.seats import Answering, Seat
from cutcard.core.text import one_line
from cutcard.sandbox.sandbox import Sandbox

from .engine import Engine
from .exam import sit_exam
from .hosted.game import HostedGame
from .hosted_seats import ProgramSeat, PythonSeat
from .result import MatchResult, SeatResult
from .room import Overhear, Room
from .seat import ProcessSeat
from .spec import Entrant, MatchSpec, Program


def play_match(
    spec: MatchSpec,
    game: Game,
    sandbox: Sandbox,
    snapshots: Path,
    watch: Callable[[Round], None] | None = None,
    guests: Mapping[int, Seat] | None = None,
    overhear: Overhear | None = None,
) -> MatchResult:
    """Whatever the players do, this returns. If we or the game fail, it raises RunnerError.

    `guests` take the place of the entrants in their seats.
    """
    room = Room(spec, game, sandbox, snapshots, overhear)
    with our_errors(game), contextlib.ExitStack() as stack:
        guards = sandbox.guards
        if spec.exam:
            return MatchResult(spec.id, spec.deal, (), sit_exam(room, spec.exam), guards)
        sitters = _sitters(room) | dict(guests or {})
        for sitter in sitters.values():
            stack.callback(sitter.leave)
        coached = {number for number, seat in enumerate(spec.seats, 1) if seat.ranked}
        table = new_table(game, spec.terms.setup, spec.deal, spec.luck, coached)
        moves = MoveLog()
        if isinstance(game, HostedGame):
            table.memo = stack.enter_context(contextlib.closing(Engine(room, moves))).round
        outcome = Referee(
            game,
            table,
            sitters,
            substitute=spec.terms.substitute,
            max_substitutions=spec.terms.max_substitutions,
            watch=watch,
            moves=moves,
        ).run()
        for sitter in sitters.values():
            if isinstance(sitter, ProcessSeat):
                sitter.let_leave()
    seats = tuple(_result(n, each, sitters[n], outcome) for n, each in enumerate(spec.seats, 1))
    return MatchResult(spec.id, spec.deal, seats, outcome.moves, guards)


def _sitters(room: Room) -> dict[int, Seat]:
    """The one place that decides what kind of sitter takes each seat."""
    random = Random(room.spec.deal)
    sitters: dict[int, Seat] = {}
    for number, entrant in enumerate(room.spec.seats, 1):
        if entrant.sparring:
            sitters[number] = Answering(partial(entrant.sparring.answer, random=random))
        elif entrant.program.hosted:
            sitters[number] = (PythonSeat if entrant.program.python else ProgramSeat)(number, room)
        else:
            sitters[number] = ProcessSeat(number, room)
    return sitters


def _result(number: int, entrant: Entrant, sitter: Seat, outcome: Outcome) -> SeatResult:
    fault, substitutions = outcome.faults.get(number), outcome.substitutions.get(number)
    if substitutions:
        first, *others = (_placed(each, entrant.program) for each in substitutions.examples)
        substitutions = replace(substitutions, first=first, others=tuple(others))
    result = SeatResult(
        player=entrant.id,
        name=None,
        score=outcome.scores[number],
        fault=fault and _placed(fault, entrant.program),
        substitutions=substitutions,
        luck=outcome.luck.get(number),
        stakes=outcome.stakes.get(number),
        mistakes=outcome.mistakes.get(number, ()),
    )
    if isinstance(sitter, ProcessSeat):
        return replace(result, name=sitter.name, usage=sitter.usage, log=sitter.log)
    return result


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
        raise GameError(
            f"the game {game.name} failed, through no player's fault:\n{trace}"
        ) from error
