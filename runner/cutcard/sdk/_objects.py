"""A hosted player's side of the engine's calls.

Each call is a pickle from the engine, which is trusted. Whatever cannot go back by value stays
here under a number, and the engine gets a stand-in for it.
"""

import itertools
import os
from collections.abc import Sequence
from functools import cache
from typing import Any, ClassVar

from ._clock import Clock
from ._loader import Work, load_player
from ._player import Binding, Message
from ._values import Copies, Writer, class_name

NOTHING = '["nothing"]'  # in place of an attribute that is not there


class Objects:
    """Takes the place of a `Binding`, for a player that has no base class of ours."""

    current: ClassVar["Objects"]

    def __init__(self, entry: str, clock: Clock) -> None:
        self.doing = ""
        self.clock = clock
        self.returns: Sequence[str] = ()
        self._held: dict[int, Any] = {}
        self._numbers: dict[int, int] = {}  # by each object's id
        self._next_number = itertools.count()
        self._work = Work(entry)
        self.copies = Copies(self._held.__getitem__, cache(lambda seat, number: Rival(seat)))

    def start(self) -> Message:
        return {"events": []}

    def handle(self, order: Message) -> str:
        Objects.current, self.doing = self, ""
        if "call" not in order:
            return self._prepare(order)
        action, target, name, args, kwargs = self.copies.load(order)
        target = self._held[target] if type(target) is int else target
        for number in order.get("drop", ()):
            self._numbers.pop(id(self._held.pop(number, None)), None)
        if action == "method":
            answer = self._call(getattr(target, name), args, kwargs)
        elif action == "get":
            answer = getattr(target, name, NOTHING)
        elif action == "items":
            answer = list(itertools.islice(target, *args))
        elif action == "changes":
            return _Answer(self, True).text(self.copies.changes())
        else:
            if action == "make":
                target = self._work.load(f"{target}:{name}")
            elif action == "function":
                target = self._work.find(target, name)
            self.doing = "__init__" if isinstance(target, type) and action != "apply" else ""
            answer = self._call(target, args, kwargs)
        return NOTHING if answer is NOTHING else _Answer(self, "in_test" in order).text(answer)

    def _prepare(self, order: Message) -> str:
        if "time_left" in order:  # only a player that is being debugged is asked
            return str(self.clock.left())
        constants = self.copies.constants
        self.returns, constants.modules = order.get("course", (self.returns, constants.modules))
        for name in order["import"]:
            self._work.load(name)
        if "player" in order:
            arguments, start = order["player"]
            binding = Binding(*load_player(arguments, start["seat"]), start)
            binding.start()
            self.player = binding.player
        constants.find()
        self.clock.begin()  # loading counts as start-up, and not towards the match's total
        return "null"

    def written(self, answer: object) -> str:
        return _Answer(self, False).text(answer)

    def _call(self, function: Any, args: Any, kwargs: Any) -> object:
        try:
            return function(*args, **kwargs)
        except TypeError as error:
            if error.__traceback__ and not error.__traceback__.tb_next:  # it was never entered
                body = function if hasattr(function, "__code__") else function.__init__
                code = getattr(body, "__code__", None)
                place = code and f"{os.path.relpath(code.co_filename)}, line {code.co_firstlineno}"
                error.args = (f"{error} (see {place})" if place else str(error),)
            raise

    def hold(self, thing: object) -> object:
        if id(thing) not in self._numbers:
            self._numbers[id(thing)] = next(self._next_number)
            self._held[self._numbers[id(thing)]] = thing
        classes = type(thing).__mro__
        members = {name: x for cls in reversed(classes[:-1]) for name, x in vars(cls).items()}
        shadowed = getattr(thing, "__dict__", ())
        # Anything that binds and can be called is a method, whatever it is decorated with.
        bound = {n: x for n, x in members.items() if hasattr(x, "__get__") and n not in shadowed}
        methods = [n for n, x in bound.items() if callable(x) or isinstance(x, classmethod)]
        return ["object", self._numbers[id(thing)], list(map(class_name, classes)), methods]


class _Answer(Writer):
    """It names the engine's own objects, so that the engine gets those back and not copies."""

    def __init__(self, objects: Objects, names_lent: bool) -> None:
        """A game's move never names what is lent, since the player could change that later."""
        super().__init__(objects.returns, objects.hold)
        self._copies = objects.copies
        self._copies.constants.find()  # the player may have imported more of the handout
        self._lent = {id(x): n for n, x in enumerate(objects.copies.lent)} if names_lent else {}

    def write_object(self, value: Any, depth: int) -> object:
        if id(value) in self._lent:
            return ["lent", self._lent[id(value)]]
        constants, written = self._copies.constants, super().write_object(value, depth)
        key = self._copies.keys.get(id(value)) or constants.keys.get(id(value))
        if key and isinstance(written, list) and written[0] in ("object", "value", "tuple"):
            return ["same", key, constants.outline(value), written]
        return written


class Rival:
    """Another player's object. It can be compared and kept in a dictionary, and nothing else."""

    def __init__(self, seat: int) -> None:
        self._seat = seat

    def __repr__(self) -> str:
        return f"<the player in seat {self._seat}>"

    def __deepcopy__(self, memo: object = None) -> "Rival":
        return self

    __copy__ = __deepcopy__


def player() -> object:
    """For a teacher's test of a game that has a base class."""
    return Objects.current.player
