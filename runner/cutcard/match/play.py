"""Play one match."""

import contextlib
import inspect
import traceback
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

from cutcard.core import Game, Round
from cutcard.core.errors import CutcardError, GameError, RunnerError
from cutcard.core.faults import Fault, Reason
from cutcard.core.referee import Outcome, Referee, new_table
from cutcard.core.seats import Answering, Seat
from cutcard.core.text import one_line
from cutcard.sandbox.sandbox import Sandbox

from .hosted.recorder import PlayAgain
from .kinds import kind_of, new_seat
from .live import LiveMatch, Overhear
from .result import MatchResult, SeatResult
from .seat import ProcessSeat
from .spec import Entrant, MatchSpec, Program
from .teachers_tests import run_tests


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
    match = LiveMatch(spec, game, sandbox, snapshots, overhear)
    while True:
        try:
            return _play(match, watch, guests)
        except PlayAgain as again:
            answers, plain = again.args
            match = replace(match, spec=replace(spec, answers=answers), plain=plain)


def _play(
    match: LiveMatch, watch: Callable[[Round], None] | None, guests: Mapping[int, Seat] | None
) -> MatchResult:
    spec, game, sandbox = match.spec, match.game, match.sandbox
    with our_errors(game), contextlib.ExitStack() as stack:
        guards = sandbox.guards
        if spec.tests:
            return MatchResult(spec.id, spec.deal, (), run_tests(spec.tests, match), guards)
        seats = _seats(match) | dict(guests or {})
        for seat in seats.values():
            stack.callback(seat.leave)
        coached = {number for number, seat in enumerate(spec.seats, 1) if seat.ranked}
        table = new_table(game, spec.terms.setup, spec.deal, spec.luck, coached)
        steps = stack.enter_context(kind_of(game).live(table, match))
        outcome = Referee(
            game,
            table,
            seats,
            substitute=spec.terms.substitute,
            max_substitutions=spec.terms.max_substitutions,
            watch=watch,
            moves=match.moves,
        ).run(steps)
        for seat in seats.values():
            if isinstance(seat, ProcessSeat):
                seat.let_leave()
    results = tuple(_result(n, each, seats[n], outcome) for n, each in enumerate(spec.seats, 1))
    return MatchResult(spec.id, spec.deal, results, outcome.moves, guards)


def _seats(match: LiveMatch) -> dict[int, Seat]:
    random = Random(match.spec.deal)
    return {
        number: Answering(partial(entrant.sparring.answer, random=random))
        if entrant.sparring
        else new_seat(number, match)
        for number, entrant in enumerate(match.spec.seats, 1)
    }


def _result(number: int, entrant: Entrant, seat: Seat, outcome: Outcome) -> SeatResult:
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
    if isinstance(seat, ProcessSeat):
        return replace(result, name=seat.name, usage=seat.usage, log=seat.log)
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
        is_local = hasattr(inspect.getmodule(type(game)), "__cutcard_file__")
        if isinstance(error, FileNotFoundError | PermissionError) and is_local:
            raise GameError(
                f"the game {game.name} cannot open {error.filename}. It runs in a copy of its "
                "handout and of the files beside the plugin that the plugin names. Put this one "
                "among those, and run the league again"
            ) from error
        raise RunnerError(f"this machine failed: {error}") from error
    except (Exception, SystemExit) as error:
        trace = "".join(traceback.format_exception(error, limit=-3)).rstrip()
        raise GameError(
            f"the game {game.name} failed, through no player's fault:\n{trace}"
        ) from error
