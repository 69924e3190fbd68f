"""Play a stored match again from its recorded moves. No player's code is run."""

from __future__ import annotations

from collections.abc import Callable

from cutcard.core import Ask, Game, Round
from cutcard.core.errors import CutcardError, RunnerError
from cutcard.core.moves import read_moves
from cutcard.core.referee import Errors, Outcome, Players, Referee, new_table

from .play import our_errors
from .result import MatchResult
from .spec import Terms


class Enough(CutcardError):
    """Raised by a watcher that has seen all that it needs of a replay."""


class _Recording(Players):
    """Gives the recorded answers, and commits each recorded fault at the same question."""

    def __init__(self, result: MatchResult) -> None:
        self._id = result.id
        self._answers = read_moves(result.moves)
        self._faults = {n: seat.fault for n, seat in enumerate(result.seats, 1) if seat.fault}
        self._questions = -1
        self.behind = bool(self._faults)  # so that `catch_up` is called before every question

    def start(self) -> Errors:
        return self.catch_up()

    def catch_up(self) -> Errors:
        due = [(n, fault) for n, fault in self._faults.items() if fault.move == self._questions]
        self._questions += 1
        return [(seat, fault.error()) for seat, fault in due]

    def finish(self) -> Errors:
        return self.catch_up()

    def ask(self, question: Ask) -> object:
        for answer in self._answers:
            return answer
        raise _mismatch(self._id)


def replay(
    result: MatchResult,
    terms: Terms,
    game: Game,
    watch: Callable[[Round], None] | None = None,
    luck: bool = False,
) -> Outcome:
    with our_errors(game):
        table = new_table(game, terms.setup, result.deal, luck)
        players = _Recording(result)
        outcome = Referee(game, table, players, substitute=terms.substitute, watch=watch).run()
    if list(outcome.scores.values()) != [seat.score for seat in result.seats]:
        raise _mismatch(result.id)
    return outcome


def _mismatch(match: str) -> RunnerError:
    return RunnerError(
        f"match {match} does not replay to its stored scores: the game's rules have changed "
        "since it was played, or depend on something besides the deal and the moves"
    )
