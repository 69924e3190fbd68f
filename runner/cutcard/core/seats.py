"""Whoever sits in a seat, and the one router between them and the referee."""

from collections.abc import Callable, Iterator, Mapping

from .faults import PlayerError
from .steps import EVERYONE, Ask, Tell
from .wire import encode

Errors = Iterator[tuple[int, PlayerError]]  # each with its seat

EVENTS_PER_MESSAGE = 256  # small enough that a message fits in a pipe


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
        self._function = function

    def answer(self, question: Ask) -> object:
        return self._function(question)


class Seats:
    """Takes each step of a match to the seats that it is for."""

    def __init__(self, seats: Mapping[int, Seat]) -> None:
        self.playing = dict(seats)
        self.behind = False  # whether `catch_up` has work to do
        self._audiences: dict[str, list[Callable[[bytes], None]]] = {}  # of public events
        self._events_told = 0
        for seat in seats.values():
            seat.call_referee = self._fall_behind

    def tell(self, event: Tell) -> None:
        if event.to is not EVERYONE:
            audience = self._audience(event)
        elif event.name in self._audiences:
            audience = self._audiences[event.name]
        else:
            audience = self._audiences[event.name] = self._audience(event)
        if audience:
            encoded = encode({"event": event.name, **event.data}, event.name)
            for hear in audience:
                hear(encoded)
            self._events_told += 1
            if self._events_told > EVENTS_PER_MESSAGE:  # or a seat's queue could grow without end
                self._events_told, self.behind = 0, True

    def catch_up(self) -> Errors:
        self.behind = False
        return self.each(lambda seat: seat.catch_up())

    def dismiss(self, seat: int) -> None:
        self.playing.pop(seat).leave()
        self._audiences.clear()

    def _fall_behind(self) -> None:
        self.behind = True

    def _audience(self, event: Tell) -> list[Callable[[bytes], None]]:
        return [
            seat.hear
            for number, seat in self.playing.items()
            if event.reaches(number) and (seat.wanted is None or event.name in seat.wanted)
        ]

    def each(self, action: Callable[[Seat], None]) -> Errors:
        for number, seat in list(self.playing.items()):
            try:
                action(seat)
            except PlayerError as error:
                yield number, error
