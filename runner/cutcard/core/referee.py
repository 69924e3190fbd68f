"""The one driver of every match: live, in tests, and replayed from its record.

Invariants:
- A game only ever gets legal answers.
- A seat is expelled once, at its first fault that is not forgiven, and is never spoken to again.
- A seat's faults are found only before play, at a question, or after the last step. So the
  number of questions settled so far places a fault exactly, and a replay can repeat it.
"""

import json
import math
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from .faults import SUBSTITUTED, Fault, FaultKind, PlayerError, Reason, Slip, Substitutions
from .game import Game
from .steps import EVERYONE, Ask, Expel, Move, Play, Round, Tell, as_it_is_now, encode
from .table import Mistake, Setup, Stakes, Table
from .text import as_json, count

_ANSWERS_PER_LINE = 4096
EVENTS_PER_MESSAGE = 256  # small enough that a message fits in a pipe


class MoveLog:
    """A match's answers in order, as zlib over lines of JSON, each line an array of them.

    It compresses as it goes, so that a long match takes little more memory than a short one.
    """

    def __init__(self) -> None:
        self._recent: list[object] = []
        self._compressor = zlib.compressobj()
        self._packed = bytearray()

    def add(self, answer: object) -> None:
        if isinstance(answer, (list, dict)):
            answer = json.loads(json.dumps(answer))  # the game may go on to change its copy
        self._recent.append(answer)
        if len(self._recent) == _ANSWERS_PER_LINE:
            self._pack_recent()

    def close(self) -> bytes:
        self._pack_recent()
        return bytes(self._packed + self._compressor.flush())

    def _pack_recent(self) -> None:
        line = json.dumps(self._recent, separators=(",", ":")) + "\n"
        self._packed += self._compressor.compress(line.encode())
        self._recent.clear()


def read_moves(packed: bytes) -> Iterator[object]:
    for line in zlib.decompress(packed).splitlines():
        yield from json.loads(line)


class Seat:
    """A process, a person, a recording or anything else that can take a seat.

    Every method but `hear` and `leave` may raise PlayerError. Unless that is a Slip, it expels.
    """

    wanted: frozenset[str] | None = frozenset()  # the events to hear; None is all of them
    call_referee: Callable[[], None]  # asks for `catch_up` before the next question

    def start(self) -> None:
        """Get ready to play."""

    def hear(self, event: bytes) -> None:
        """Take in an event. It comes as JSON, so that nobody sees more than a process would."""

    def answer(self, question: Ask) -> object:
        """Its answer, legal or not."""
        raise NotImplementedError

    def catch_up(self) -> None:
        """Deal with whatever has come up while it was another's turn."""

    def finish(self) -> None:
        """The match is over."""

    def leave(self) -> None:
        """It has been expelled, and is never spoken to again."""


class Answering(Seat):
    """A function of the question."""

    def __init__(self, function: Callable[[Ask], object]) -> None:
        self.answer = function  # type: ignore[method-assign, assignment]


class Seats:
    """Takes each step of a match to the seats that it is for."""

    def __init__(self, seats: Mapping[int, Seat]) -> None:
        self.playing = dict(seats)
        self.behind = False  # whether `catch_up` has work to do
        self._public: dict[str, list[Callable[[bytes], None]]] = {}  # each event's audience
        self._events_told = 0
        for seat in seats.values():
            seat.call_referee = self._fall_behind

    def tell(self, event: Tell) -> None:
        audience = self._public.get(event.name) if event.to is EVERYONE else self._audience(event)
        if audience is None:
            audience = self._public[event.name] = self._audience(event)
        if audience:
            encoded = encode({"event": event.name, **event.data}, event.name)
            for hear in audience:
                hear(encoded)
            self._events_told += 1
            if self._events_told > EVENTS_PER_MESSAGE:  # or a seat's queue could grow without end
                self._events_told, self.behind = 0, True

    def dismiss(self, seat: int) -> None:
        self.playing.pop(seat).leave()
        self._public.clear()

    def _fall_behind(self) -> None:
        self.behind = True

    def _audience(self, event: Tell) -> list[Callable[[bytes], None]]:
        return [
            seat.hear
            for number, seat in self.playing.items()
            if event.reaches(number) and (seat.wanted is None or event.name in seat.wanted)
        ]

    def each(self, action: Callable[[Seat], None]) -> Iterator[tuple[int, PlayerError]]:
        for number, seat in list(self.playing.items()):
            try:
                action(seat)
            except PlayerError as error:
                yield number, error


@dataclass(frozen=True)
class Outcome:
    scores: Mapping[int, float]
    faults: Mapping[int, Fault]
    substitutions: Mapping[int, Substitutions]
    luck: Mapping[int, float]  # empty unless it was wanted
    stakes: Mapping[int, Stakes]  # likewise, and unless the game reports them
    mistakes: Mapping[int, tuple[Mistake, ...]]
    moves: bytes  # the players' answers; an expelled seat's safe moves need no record


def new_table(
    game: Game, setup: Setup, deal: str, luck: bool = False, coached: Collection[int] = ()
) -> Table:
    table = Table(setup, game.Rules(**setup.rules), deal)
    table.wants_luck, table.coached = luck, coached
    return table


def asking(question: Ask) -> dict[str, str]:
    """A question as the facts of a fault."""
    return {"method": question.name, "view": as_json(question.view) if question.view else ""}


class Referee:
    """Runs one match. `watch`, if given, gets each round as it ends."""

    def __init__(
        self,
        game: Game,
        table: Table,
        seats: Mapping[int, Seat],
        *,
        substitute: bool = False,
        max_substitutions: int | None = None,
        watch: Callable[[Round], None] | None = None,
        moves: MoveLog | None = None,
    ) -> None:
        self._game = game
        self._table = table
        self._seats = Seats(seats)
        self._substitute = substitute
        self._max_substitutions = max_substitutions
        self._watch = watch
        self._round = Round(0, [], {}, {}, {})  # as far as it has gone, if anyone is watching
        table.watched = watch is not None
        self._moves = moves or MoveLog()
        self._settled = -1
        self._faults: dict[int, Fault] = {}
        self._forfeits: dict[int, float] = {}
        # Taken from expelled seats, so that crashing cannot keep it.
        self._good_luck: dict[int, float] = {}
        self._substitutions: dict[int, Substitutions] = {}

    def run(self, steps: Play | None = None) -> Outcome:
        """`steps` are those of the game's `play`, unless an engine or its record gives them."""
        seats, watched = self._seats, self._table.watched
        self._penalise(seats.each(lambda seat: seat.start()))
        self._settled = 0
        advance = (steps or self._game.play(self._table)).send
        answer = None
        while True:
            try:
                step = advance(answer)
            except StopIteration:
                break
            if watched:
                self._keep_up()
            answer = None
            if isinstance(step, Tell):
                seats.tell(step)
                if watched:
                    self._round.steps.append(Tell(step.name, as_it_is_now(step.data), step.to))
            elif isinstance(step, Ask):
                answer = self._settle(step)
            elif isinstance(step, Expel):
                self._expel(step.seat, step.error)
            else:
                raise TypeError(f"a game must yield Ask or Tell, not {step!r}")
        self._keep_up()
        self._penalise(seats.each(lambda seat: seat.finish()))
        self._end_round(self._table.scores)
        return self._outcome()

    def _outcome(self) -> Outcome:
        table = self._table
        scores = {seat: float(score) for seat, score in (table.scores | self._forfeits).items()}
        luck = table._luck | self._good_luck if table.wants_luck else {}
        if not all(map(math.isfinite, [*scores.values(), *luck.values()])):
            raise ValueError(f"a game must give finite scores and luck, not {scores} and {luck}")
        mistakes = {seat: table._mistakes[seat].costliest() for seat in table.coached}
        moves = self._moves.close()
        missed = self._game.missed_round
        stakes = table._stakes(missed) if table.wants_luck and missed is not None else {}
        return Outcome(scores, self._faults, self._substitutions, luck, stakes, mistakes, moves)

    def _settle(self, ask: Ask) -> object:
        """Get a legal answer: the player's if it has one, and otherwise the safe move."""
        if ask.seat not in self._table.seats:
            seats = len(self._table.seats)
            raise ValueError(f"{ask.name} asks seat {ask.seat!r}, but seats are 1 to {seats}")
        if self._seats.behind:
            self._seats.behind = False
            self._penalise(self._seats.each(lambda seat: seat.catch_up()))
        answer, forced, slip = ask.safe_move, True, None
        if ask.seat not in self._faults:
            try:
                given = self._seats.playing[ask.seat].answer(ask)
                if not ask.legal.allows(given):
                    raise self._illegal(ask, given)
            except PlayerError as error:
                self._penalise([(ask.seat, error)])
                if ask.seat not in self._faults:
                    slip = error.at(self._table.round, self._settled)
                    self._moves.add(SUBSTITUTED[slip.kind])
            else:
                answer, forced = ask.legal.meaning(given), False
                self._moves.add(given)
        self._settled += 1
        if self._watch:
            view, safe_move = as_it_is_now(ask.view), as_it_is_now(ask.safe_move)
            asked = Ask(ask.seat, ask.name, view, ask.legal, safe_move)
            self._round.steps.append(Move(asked, as_it_is_now(answer), forced, slip))
        return answer

    def _illegal(self, ask: Ask, given: object) -> PlayerError:
        facts = {**asking(ask), "answer": as_json(given), "legal": ask.legal.describe()}
        note = "A Python method that ends without `return` answers null." if given is None else ""
        error = Slip if self._substitute else PlayerError
        return error(FaultKind.INVALID_MOVE, Reason.ILLEGAL_ANSWER, **facts, note=note)

    def _penalise(self, errors: Iterable[tuple[int, PlayerError]]) -> None:
        for seat, error in errors:
            so_far, most = self._substitutions.get(seat), self._max_substitutions
            if not isinstance(error, Slip):
                self._expel(seat, error)
            elif (so_far.count if so_far else 0) == most:
                note = f"The league allows {count(most, 'substitution')} in a match, and no more."
                facts = error.facts | {"note": note}
                self._expel(seat, PlayerError(error.kind, error.reason, **facts))
            else:
                fault = error.at(self._table.round, self._settled)
                forgiven = so_far.and_then(fault) if so_far else Substitutions(1, fault)
                self._substitutions[seat] = forgiven

    def _expel(self, seat: int, error: PlayerError) -> None:
        table = self._table
        fault = self._faults[seat] = error.at(table.round, self._settled)
        table.leaving = seat
        self._forfeits[seat] = self._game.forfeit(table, table._scores_before_round[seat])
        self._good_luck[seat] = max(table._luck_before_round[seat], 0.0)
        table.expelled.add(seat)
        self._seats.dismiss(seat)
        self._round.expelled[seat], self._round.cut_off[seat] = fault, len(self._round.steps)

    def _keep_up(self) -> None:
        if self._table.round != self._round.number:
            self._end_round(self._table._scores_before_round)

    def _end_round(self, scores: Mapping[int, float]) -> None:
        if self._watch:
            self._round.scores.update(scores)
            self._watch(self._round)
            self._round = Round(self._table.round, [], {}, {}, {})
