"""What the players of every game have in common."""

from collections.abc import Callable, Iterator
from typing import Any, ClassVar

from ._clock import propose, time_left

Message = dict[str, Any]


class View:
    """What a question shows. Read a field as ``view.chips`` or ``view["chips"]``."""

    def __init__(self, fields: Message) -> None:
        self.__dict__ = fields

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"this view has no {name!r}; it has {', '.join(self)}")

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def __iter__(self) -> Iterator[str]:
        return iter([name for name in vars(self) if not name.startswith("_")])

    def __repr__(self) -> str:
        return f"View({', '.join(f'{name}={self[name]!r}' for name in self)})"


class Viewer:
    """Makes one seat's views. A game whose views depend on past events extends it."""

    needs: ClassVar[frozenset[str]] = frozenset()  # events to receive, whatever the player handles

    def __init__(self, seat: int, seats: int) -> None:
        pass

    def follow(self, events: list[Message]) -> None:
        pass

    def view(self, fields: Message) -> View:
        return View(fields)


class Player:
    """The root of every game's base class.

    A game's base class has a method for each question and each event. An event's
    parameters are named after its fields; one annotated as ``Card`` arrives as a Card.
    """

    name: str | Callable[[], str]  # shown in the standings; by default the class's name

    # These are set before __init__ runs.
    seat: int
    seats: int
    rounds: int
    rules: dict[str, Any]

    _viewer: ClassVar[type[Viewer]] = Viewer

    def initialize(self) -> None:
        """Called once, before play."""

    def position(self, seat: int) -> None:
        """Called once, after ``initialize``, with this player's seat."""

    def time_left(self) -> float:
        """Seconds of CPU time that this reply may still use, by the move's limit and the match's.

        Unlike the wall clock, it does not run while the machine is busy with something else.
        """
        return time_left()

    def propose(self, answer: Any) -> None:
        """Name the answer to play if time runs out, in a league with `on_timeout: substitute`."""
        propose(answer)
