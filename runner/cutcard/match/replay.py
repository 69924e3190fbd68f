"""Play a stored match again from its recorded moves. No player's code is run."""

from collections.abc import Callable, Iterator

from cutcard.core import Ask, Game, Round
from cutcard.core.errors import CutcardError, RunnerError
from cutcard.core.faults import Fault, Reason, Slip
from cutcard.core.moves import read_moves
from cutcard.core.referee import Outcome, Referee, new_table
from cutcard.core.seats import Seat
from cutcard.core.substitutions import SUBSTITUTED

from .kinds import kind_of
from .play import our_errors
from .result import MatchResult
from .spec import Terms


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
        raise _mismatch(self._match)


def replay(
    result: MatchResult,
    terms: Terms,
    game: Game,
    watch: Callable[[Round], None] | None = None,
    luck: bool = False,
) -> Outcome:
    with our_errors(game):
        table = new_table(game, terms.setup, result.deal, luck)
        table.walkovers_count = all(seat.counts for seat in result.seats)
        answers = read_moves(result.moves)
        seats = {n: _Recorded(result.id, answers, s.fault) for n, s in enumerate(result.seats, 1)}
        referee = Referee(game, table, seats, watch=watch)
        outcome = referee.run(kind_of(game).replayed(table, answers))
    if list(outcome.scores.values()) != [seat.score for seat in result.seats]:
        raise _mismatch(result.id)
    return outcome


def _mismatch(match: str) -> RunnerError:
    return RunnerError(
        f"match {match} does not replay to its stored scores: the game's rules have changed "
        "since it was played, or depend on something besides the deal and the moves"
    )
