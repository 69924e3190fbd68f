"""Turn protocol messages into calls on one Python player."""

from collections.abc import Callable, Iterator
from operator import itemgetter
from types import FunctionType
from typing import Any

from ._cards import CARDS, Card
from ._clock import Clock
from ._player import Message, Player


class Binding:
    """A constructed player, with its game's base class as the list of what can be called.

    The base class says which fields an event passes and in what order. So a player may
    name its parameters as it likes, and a field that is added later does not reach it.
    """

    def __init__(self, player_class: type[Player], base: type[Player], start: Message) -> None:
        self.doing = "__init__"  # the method being called, for error messages
        self._class = player_class
        self._start = start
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
