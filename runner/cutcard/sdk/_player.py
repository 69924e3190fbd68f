"""What the players of every game have in common, and how messages become calls on one."""

from collections.abc import Callable, Iterator
from operator import itemgetter
from types import FunctionType
from typing import Any, ClassVar

from ._cards import CARDS, Card
from ._clock import Clock, propose, time_left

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


class Binding:
    """A constructed player, with its game's base class as the list of what can be called.

    The base class says which fields an event passes and in what order. So a player may
    name its parameters as it likes, and a field that is added later does not reach it.
    """

    def __init__(self, player_class: type[Player], base: type[Player], start: Message) -> None:
        self.doing = "__init__"  # the method being called, for error messages
        self._class, self._start = player_class, start
        self.clock = Clock(start["limits"])
        self._viewer = base._viewer(start["seat"], start["seats"])
        self._declared = declared_methods(base)
        self._unheard: Iterator[Message] = iter(())  # what a forgiven fault left undelivered
        self._listeners: dict[str, Callable[[Message], object]] = {}

    def start(self) -> Message:
        """Construct the player, and give the reply to `start`."""
        self.clock.begin()
        player = self.player = self._class.__new__(self._class)
        for name in ("seat", "seats", "rounds", "rules"):
            if not _uses_name(self._class, name):
                object.__setattr__(player, name, self._start[name])  # a frozen dataclass too
        self._class.__init__(player)
        for name, arguments in [("initialize", []), ("position", [self._start["seat"]])]:
            self.doing = name
            if callable(hook := getattr(self._class, name)):  # or it is a field of the player's own
                hook(player, *arguments)

        self.doing = "name"
        name_or_method = getattr(player, "name", None) or self._class.__name__
        name = str(name_or_method() if callable(name_or_method) else name_or_method)
        for event, declared in self._declared.items():
            handler, code = getattr(player, event), declared.__code__
            is_empty = not (code.co_names or code.co_freevars)  # then its event need not be sent
            if getattr(handler, "__func__", None) is not declared or not is_empty:
                self._listeners[event] = _listener(handler, declared)
        return {"name": name[:200], "events": sorted({*self._listeners, *self._viewer.needs})}

    def handle(self, message: Message) -> object:
        """Deliver a message's events, then answer its question if it has one."""
        events, listeners = message["events"], self._listeners
        if events:
            self._viewer.follow(events)
        if listeners:
            self._unheard = iter([*self._unheard, *events])
            for event in self._unheard:
                name = event["event"]
                if name in listeners:
                    self.doing = name
                    listeners[name](event)
        question = message.get("ask")
        if question is None:
            return None
        self.doing = question
        method = getattr(self.player, question)
        if self._declared[question].__code__.co_argcount == 1:
            return method()
        return method(self._viewer.view(message["view"]))

    def written(self, answer: object) -> object:
        return answer


def _uses_name(player_class: type[Player], name: str) -> bool:
    """`rounds = 0` may be the player's own counter, but `seat = 0` is only a placeholder."""
    if not hasattr(player_class, name):
        return False
    own = getattr(player_class, name)
    return name in ("seats", "rounds") or isinstance(own, FunctionType | property)


def declared_methods(base: type[Player]) -> dict[str, FunctionType]:
    return {
        name: member
        for owner in reversed(base.__mro__)
        if owner is not Player
        for name, member in vars(owner).items()
        if isinstance(member, FunctionType)
        and name[0] != "_"
        and name not in ("initialize", "position")
    }


def _listener(handler: Callable[..., object], declared: FunctionType) -> Callable[[Message], Any]:
    code = declared.__code__
    fields = code.co_varnames[1 : code.co_argcount]
    cards = [name for name in fields if declared.__annotations__.get(name) in (Card, "Card")]

    if cards == [*fields[:1]] and len(fields) > 2:  # notify_card: most of a match's events
        card, others = fields[0], itemgetter(*fields[1:])
        return lambda event: handler(CARDS[event[card]], *others(event))
    return lambda event: handler(
        *[CARDS[event[name]] if name in cards else event[name] for name in fields]
    )
