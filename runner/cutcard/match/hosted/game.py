"""What a teacher writes to host an engine."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from cutcard.core import Ask, Frame, Game, Play, Round, Setup, Table, Tell
from cutcard.sdk import Player

from . import record
from .program import Program

BY_WINS = ("wins", "rating")  # the scorings under which an expulsion is a loss and no more


class NoAnswer(Exception):
    """A call failed in a league that substitutes, and the player had proposed nothing."""


class HostedGame(Game):
    """A game whose rules are ordinary blocking code. Override `run`."""

    default_rounds = 1
    player_class = Player  # its players extend nothing of ours

    returns: Sequence[type] = ()  # the course's classes that may come back by value
    lends: Sequence[type] = ()  # the classes of argument whose changes come back to the engine
    illegal: Sequence[type[BaseException]] = ()  # what the engine raises for an invalid move
    worst: float = -1  # what an expelled seat gets for each round that is left
    best: float = 1  # and what the others get, in a walkover
    walkover: bool | None = None  # None for one only at two seats, under `wins` or `rating`

    @abstractmethod
    def run(self, table: Any, seats: Sequence[Any]) -> Sequence[float]:
        """Play one round, and give a score for each seat."""

    @property
    def default_scoring(self) -> str:  # type: ignore[override]
        return "wins" if self.min_seats > 1 else "chips"

    def play(self, table: Table) -> Play:
        raise TypeError(f"{self.name} is hosted, so its steps come from its engine")

    def forfeit(self, table: Table, won: float) -> float:
        return won + self.worst * (table.rounds - max(table.round, 1) + 1)

    def check_scoring(self, setup: Setup, scoring: str) -> Iterable[tuple[str, str]]:
        own_classes = type(self).__mro__[: type(self).__mro__.index(HostedGame)]
        needed = {"worst": "lowest", "best": "highest"} if self.walkover else {"worst": "lowest"}
        for name, end in needed.items() if scoring not in BY_WINS else ():
            if not any(name in vars(each) for each in (self, *own_classes)):
                advice = f"Set `{name}` to its {end} score for a round, or crashing may pay"
                yield "game", f"{self.name} is scored by {scoring}, and not by wins. {advice}"

    def narrate(self, table: Table, round: Round, names: Mapping[int, str]) -> Iterable[str]:
        return record.lines(round, names)

    def picture(self, table: Table, round: Round, names: Mapping[int, str]) -> Iterable[Frame]:
        return record.frames(round, names)


def play_rounds(game: HostedGame, table: Table, entries: Iterator[Any]) -> Play:
    """`entries` come from a record, or from a live engine, whose calls are steps already."""
    for _ in range(table.rounds):
        table.begin_round()
        scores = None
        for entry in () if table.expelled else entries:
            if not isinstance(entry, Ask) and entry[0] == "end":
                scores = entry[1]  # None if an expulsion cut the round short
                break
            yield entry if isinstance(entry, Ask) else record.step_of(entry)
        for seat in table.seats:
            walkover = game.worst if seat in table.expelled else game.best
            table.pay(seat, walkover if scores is None else scores[seat - 1])
        if scores is None and table.watched:
            counts = len(table.seats) == 2 if game.walkover is None else game.walkover
            facts = {"expelled": sorted(table.expelled), "counts": counts and table.walkovers_count}
            yield Tell("walkover", facts, to=())


def listed(given: Any) -> tuple[Any, ...]:
    """One may stand for a list of one."""
    return tuple(given) if isinstance(given, list | tuple) else (given,)


def programs_of(game: Game) -> list[Program]:
    return [each for each in listed(game.entry) if isinstance(each, Program)]
