"""The processes at one table, presented to the referee as its players."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from random import Random

from cutcard.core import EVERYONE, Ask, Game, Sparring, Tell
from cutcard.core.faults import PlayerError
from cutcard.core.game import public_rules
from cutcard.core.referee import Errors, Players
from cutcard.core.seeds import player_seed
from cutcard.sandbox.sandbox import Sandbox

from . import protocol
from .seat import EVENTS_PER_MESSAGE, Seat
from .spec import NOBODY, MatchSpec

_PATROL_INTERVAL = 0.05
_A_DAY = 86_400.0


Overhear = Callable[
    [int, Ask | None, object, str], None
]  # a seat, its question and answer, its log


class _Sparring(Players):
    def __init__(self, sparring: Sparring, deal: str) -> None:
        self._sparring, self._random = sparring, Random(deal)

    def ask(self, question: Ask) -> object:
        return self._sparring.answer(question, self._random)


class Seats(Players):
    """`guests` play the seats that hold NOBODY, from within this process."""

    def __init__(
        self,
        spec: MatchSpec,
        game: Game,
        sandbox: Sandbox,
        snapshots: Path,
        guests: Players | None = None,
        overhear: Overhear | None = None,
    ) -> None:
        limits = spec.terms.limits
        if not spec.timed:
            limits = replace(limits, move=_A_DAY, start=_A_DAY, match=_A_DAY)
        self.all = {
            n: Seat(limits, sandbox, spec.terms.preload) for n in range(1, len(spec.seats) + 1)
        }
        self._playing = {n: seat for n, seat in self.all.items() if spec.seats[n - 1] != NOBODY}
        self._guests = _Sparring(spec.sparring, spec.deal) if spec.sparring else guests
        self._overhear = overhear
        self._spec = spec
        self._game = game
        self._snapshots = snapshots
        self._audiences: dict[str, list[list[bytes]]] = {}  # the queues that want each event
        self._events_told = 0
        self._next_patrol = time.monotonic() + _PATROL_INTERVAL

    def start(self) -> Errors:
        spec, setup = self._spec, self._spec.terms.setup
        rules = public_rules(self._game, setup)

        def start(number: int, seat: Seat) -> None:
            seed = player_seed(spec.deal, number) if spec.player_seed is None else spec.player_seed
            message = protocol.start(self._game.name, setup, rules, number, seed, spec.terms.limits)
            entrant = spec.seats[number - 1]
            if fault := spec.known_faults.get(entrant.id):
                raise fault.error()
            try:
                seat.start(entrant.program, self._snapshots, message, self._patrol)
            finally:
                self._pass_on_log(number)

        yield from self._for_each(start)
        yield from self._guests.start() if self._guests else ()

    def tell(self, event: Tell) -> None:
        if self._guests:
            self._guests.tell(event)
        if event.to is not EVERYONE:
            queues = self._audience(event)
        elif (queues := self._audiences.get(event.name)) is None:  # type: ignore[assignment]
            queues = self._audiences[event.name] = self._audience(event)
        if queues:
            encoded = protocol.event(event)
            for queue in queues:
                queue.append(encoded)
            self._events_told += 1
            if self._events_told > EVENTS_PER_MESSAGE:
                self.behind = True

    def _audience(self, event: Tell) -> list[list[bytes]]:
        return [
            seat.events
            for number, seat in self._playing.items()
            if event.reaches(number) and (seat.wanted is None or event.name in seat.wanted)
        ]

    def ask(self, question: Ask) -> object:
        if time.monotonic() > self._next_patrol:
            self._patrol()
        if self._guests and question.seat not in self._playing:
            return self._guests.ask(question)
        if self._overhear is None:
            return self._playing[question.seat].ask(question)
        answer: object = ...
        try:
            answer = self._playing[question.seat].ask(question)
        finally:
            self._pass_on_log(question.seat, question, answer)
        return answer

    def _pass_on_log(self, seat: int, question: Ask | None = None, answer: object = ...) -> None:
        if self._overhear and (printed := self.all[seat].printed()):
            self._overhear(seat, question, answer, printed)

    def _patrol(self) -> None:
        """Look at every seat, since a thread can go over a cap while it is another's turn."""
        if time.monotonic() > self._next_patrol:
            for seat in self._playing.values():
                self.behind |= seat.inspect()
            self._next_patrol = time.monotonic() + _PATROL_INTERVAL

    def catch_up(self) -> Errors:
        self.behind = False
        if self._events_told > EVENTS_PER_MESSAGE:
            self._events_told = 0
            return self._for_each(lambda _, seat: _flush(seat, leaving=EVENTS_PER_MESSAGE))
        return self._for_each(lambda *_: None)

    def finish(self) -> Errors:
        def finish(number: int, seat: Seat) -> None:
            _flush(seat, leaving=0)
            self._pass_on_log(number)
            seat.inspect()

        yield from self._for_each(finish)
        for seat in self._playing.values():
            seat.hang_up()
        for seat in self._playing.values():
            seat.let_leave()

    def _for_each(self, action: Callable[[int, Seat], None]) -> Errors:
        for number, seat in list(self._playing.items()):
            try:
                action(number, seat)
                if seat.breach:
                    raise seat.breach
            except PlayerError as error:
                yield number, error

    def dismiss(self, seat: int) -> None:
        if self._guests and seat not in self._playing:
            self._guests.dismiss(seat)
        else:
            self._playing.pop(seat).close()
            self._audiences.clear()

    def close(self) -> None:
        with contextlib.ExitStack() as stack:  # each is closed even if another fails
            for seat in self.all.values():
                stack.callback(seat.close)


def _flush(seat: Seat, leaving: int) -> None:
    while len(seat.events) > leaving:
        seat.flush()
