"""Play one match, or play a stored one again from its moves, which runs no player's code."""

import contextlib
import inspect
import traceback
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random

from cutcard.core import Ask, Game, Round
from cutcard.core.faults import SUBSTITUTED, Fault, Reason, Slip
from cutcard.core.referee import Answering, Outcome, Referee, Seat, new_table, read_moves
from cutcard.core.text import CutcardError, GameError, RunnerError, one_line, worded
from cutcard.sandbox.sandbox import Sandbox

from .hosted.recorder import PlayAgain
from .kinds import kind_of, new_seat
from .live import LiveMatch, Overhear
from .result import MatchResult, SeatResult
from .seat import ProcessSeat
from .spec import Entrant, MatchSpec, Program, Terms
from .teachers_tests import run_tests

Watch = Callable[[Round], None]


def play_match(
    spec: MatchSpec,
    game: Game,
    sandbox: Sandbox,
    snapshots: Path,
    watch: Watch | None = None,
    guests: Mapping[int, Seat] | None = None,
    overhear: Overhear | None = None,
) -> MatchResult:
    """Whatever the players do, this returns. If we or the game fail, it raises RunnerError.

    `guests` take the place of the entrants in their seats.
    """
    match = LiveMatch(spec, game, sandbox, snapshots, overhear)
    while True:
        try:
            return _play(match, watch, guests or {})
        except PlayAgain as again:
            answers, plain = again.args
            match = replace(match, spec=replace(spec, answers=answers), plain=plain)


def _play(match: LiveMatch, watch: Watch | None, guests: Mapping[int, Seat]) -> MatchResult:
    spec, game = match.spec, match.game
    with our_errors(game), contextlib.ExitStack() as stack:
        guards = match.sandbox.guards
        if spec.tests:
            return MatchResult(spec.id, spec.deal, (), run_tests(spec.tests, match), guards)
        seats, random = dict[int, Seat](), Random(spec.deal)
        for number, entrant in enumerate(spec.seats, 1):
            if number in guests:
                seats[number] = guests[number]
            elif entrant.sparring:
                seats[number] = Answering(partial(entrant.sparring.answer, random=random))
            else:
                seats[number] = new_seat(number, match)
            stack.callback(seats[number].leave)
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
            raise GameError(worded("cannot_open", game=game.name, file=error.filename)) from error
        raise RunnerError(f"this machine failed: {error}") from error
    except (Exception, SystemExit) as error:
        trace = "".join(traceback.format_exception(error, limit=-3)).rstrip()
        raise GameError(worded("game_failed", game=game.name, trace=trace)) from error


class Enough(CutcardError):
    """Raised by a watcher that has seen all that it needs of a replay."""


class _Recorded(Seat):
    """Gives the recorded answers, and commits its recorded fault at the same question."""

    def __init__(self, match: str, answers: Iterator[object], fault: Fault | None) -> None:
        self._match = match
        self._answers = answers  # which all the seats share
        self._fault = fault
        self._questions = -1

    def catch_up(self) -> None:
        if self._fault:
            if self._fault.move == self._questions:
                raise self._fault.error()
            self._questions += 1
            self.call_referee()  # and so it counts every question

    start = finish = catch_up

    def answer(self, question: Ask) -> object:
        for answer in self._answers:
            if type(answer) is dict:
                for kind, mark in SUBSTITUTED.items():
                    if answer == mark:
                        raise Slip(kind, Reason.NO_ANSWER, method=question.name)
            return answer
        raise RunnerError(worded("mismatch", match=self._match))


def replay(
    result: MatchResult, terms: Terms, game: Game, watch: Watch | None = None, luck: bool = False
) -> Outcome:
    with our_errors(game):
        table = new_table(game, terms.setup, result.deal, luck)
        table.walkovers_count = all(seat.counts for seat in result.seats)
        answers = read_moves(result.moves)
        seats = {n: _Recorded(result.id, answers, s.fault) for n, s in enumerate(result.seats, 1)}
        referee = Referee(game, table, seats, watch=watch)
        outcome = referee.run(kind_of(game).replayed(table, answers))
    if list(outcome.scores.values()) != [seat.score for seat in result.seats]:
        raise RunnerError(worded("mismatch", match=result.id))
    return outcome
