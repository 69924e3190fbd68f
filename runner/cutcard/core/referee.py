"""The one driver of every match: live, in tests, and replayed from its record.

Invariants:
- A game only ever gets legal answers.
- A seat is expelled once, at its first fault, and is never spoken to again.
- Faults are found only before play, at a question, or after the last step. So the number of
  questions settled so far places a fault exactly, and a replay can repeat it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass

from .errors import Fault, FaultKind, PlayerError
from .game import Game
from .mistakes import Mistake
from .moves import MoveLog
from .steps import Ask, Move, Round, Tell
from .table import Setup, Table
from .text import as_json

Errors = Iterable[tuple[int, PlayerError]]  # each with its seat

# Recorded in place of a substituted answer, which may be huge, so that a replay substitutes too.
_INVALID = {"\0": "invalid"}


class Players:
    """Everyone at a table, as the referee deals with them."""

    behind = False  # whether `catch_up` has work to do

    def start(self) -> Errors:
        return ()

    def tell(self, event: Tell) -> None:
        pass

    def ask(self, question: Ask) -> object:
        """The seat's answer, legal or not. May raise PlayerError."""
        raise NotImplementedError

    def catch_up(self) -> Errors:
        """Attend to the seats that have not been asked anything for a while."""
        return ()

    def dismiss(self, seat: int) -> None:
        pass

    def finish(self) -> Errors:
        return ()


@dataclass(frozen=True)
class Substitutions:
    """A seat's invalid moves that were replaced by safe ones."""

    count: int
    first: Fault


@dataclass(frozen=True)
class Outcome:
    scores: Mapping[int, float]
    faults: Mapping[int, Fault]
    substitutions: Mapping[int, Substitutions]
    luck: Mapping[int, float]  # empty unless it was wanted
    mistakes: Mapping[int, tuple[Mistake, ...]]
    moves: bytes  # only the answers that players gave: the safe moves of expelled seats follow


def new_table(
    game: Game, setup: Setup, deal: str, luck: bool = False, coached: Collection[int] = ()
) -> Table:
    table = Table(setup, game.Rules(**setup.rules), deal)
    table.wants_luck, table.coached = luck, coached
    return table


class Referee:
    """Runs one match. `watch`, if given, gets each round as it ends."""

    def __init__(
        self,
        game: Game,
        table: Table,
        players: Players,
        *,
        substitute: bool = False,
        watch: Callable[[Round], None] | None = None,
    ) -> None:
        self._game = game
        self._table = table
        self._players = players
        self._substitute = substitute
        self._spectator = _Spectator(table, watch) if watch else None
        self._moves = MoveLog()
        self._settled = -1
        self._faults: dict[int, Fault] = {}
        self._forfeits: dict[int, float] = {}
        self._good_luck: dict[int, float] = {}  # of expelled seats, so that crashing banks none
        self._substitutions: dict[int, Substitutions] = {}

    def run(self) -> Outcome:
        players, spectator = self._players, self._spectator
        self._expel(players.start())
        self._settled = 0
        advance = self._game.play(self._table).send
        answer = None
        while True:
            try:
                step = advance(answer)
            except StopIteration:
                break
            if spectator:
                spectator.keep_up()
            if isinstance(step, Tell):
                answer = None
                players.tell(step)
                if spectator:
                    spectator.steps.append(step)
            elif isinstance(step, Ask):
                answer = self._settle(step)
            else:
                raise TypeError(f"a game must yield Ask or Tell, not {step!r}")
        if spectator:
            spectator.keep_up()
        self._expel(players.finish())
        if spectator:
            spectator.end_round(self._table.scores)
        return self._outcome()

    def _outcome(self) -> Outcome:
        table = self._table
        scores = {seat: float(score) for seat, score in (table.scores | self._forfeits).items()}
        luck = table._luck | self._good_luck if table.wants_luck else {}
        if not all(map(math.isfinite, [*scores.values(), *luck.values()])):
            raise ValueError(f"a game must give finite scores and luck, not {scores} and {luck}")
        mistakes = {seat: table._mistakes[seat].costliest() for seat in table.coached}
        moves = self._moves.close()
        return Outcome(scores, self._faults, self._substitutions, luck, mistakes, moves)

    def _settle(self, ask: Ask) -> object:
        """Get a legal answer: the player's if it has one, and otherwise the safe move."""
        if self._players.behind:
            self._expel(self._players.catch_up())
        answer, forced = ask.safe_move, True
        if ask.seat not in self._faults:
            try:
                given = self._players.ask(ask)
            except PlayerError as error:
                self._expel([(ask.seat, error)])
            else:
                if ask.legal.allows(given):
                    answer, forced = given, False
                    self._moves.add(given)
                else:
                    self._reject(ask, given)
        self._settled += 1
        if self._spectator:
            self._spectator.steps.append(Move(ask, answer, forced))
        return answer

    def _reject(self, ask: Ask, given: object) -> None:
        shown = f", given {as_json(ask.view)}," if ask.view else ""
        detail = (
            f"{ask.name}{shown} answered {as_json(given)}; "
            f"the answer must be {ask.legal.describe()}"
        )
        if given is None:
            detail += " (a Python method that ends without `return` answers null)"
        if not self._substitute:
            self._expel([(ask.seat, PlayerError(FaultKind.INVALID_MOVE, detail))])
            return
        self._moves.add(_INVALID)
        fault = Fault(FaultKind.INVALID_MOVE, self._table.round, self._settled, detail)
        so_far = self._substitutions.get(ask.seat, Substitutions(0, fault))
        self._substitutions[ask.seat] = Substitutions(so_far.count + 1, so_far.first)

    def _expel(self, errors: Errors) -> None:
        table = self._table
        for seat, error in errors:
            fault = self._faults[seat] = Fault(error.kind, table.round, self._settled, error.detail)
            self._forfeits[seat] = self._game.forfeit(table, table._scores_before_round[seat])
            self._good_luck[seat] = max(table._luck_before_round[seat], 0.0)
            table.expelled.add(seat)
            self._players.dismiss(seat)
            if self._spectator:
                self._spectator.expelled[seat] = fault
                self._spectator.cut_off[seat] = len(self._spectator.steps)


class _Spectator:
    """Gathers steps into rounds."""

    def __init__(self, table: Table, watch: Callable[[Round], None]) -> None:
        self._table = table
        self._watch = watch
        self._number = 0
        self.steps: list[Tell | Move] = []
        self.expelled: dict[int, Fault] = {}
        self.cut_off: dict[int, int] = {}

    def keep_up(self) -> None:
        if self._table.round != self._number:
            self.end_round(self._table._scores_before_round)

    def end_round(self, scores: Mapping[int, float]) -> None:
        self._watch(Round(self._number, self.steps, dict(scores), self.expelled, self.cut_off))
        self._number, self.steps, self.expelled, self.cut_off = self._table.round, [], {}, {}
