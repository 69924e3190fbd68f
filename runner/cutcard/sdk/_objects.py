"""A hosted player's side of the engine's calls.

Each call is a pickle from the engine, which is trusted. Whatever cannot go back by value stays
here under a number, and the engine gets a stand-in for it.
"""

from __future__ import annotations

import binascii
import importlib
import itertools
import os
import pickle
import sys
from collections.abc import Sequence
from types import FunctionType, MethodDescriptorType, WrapperDescriptorType
from typing import Any, ClassVar

from ._binding import Binding
from ._clock import Clock
from ._loader import LoadError, load_player
from ._player import Message
from ._values import Writer, class_name

NOTHING = '["nothing"]'  # in place of an attribute that is not there, or an item after the last
_METHODS = (FunctionType, classmethod, staticmethod, MethodDescriptorType, WrapperDescriptorType)


class Objects:
    """Takes the place of a `Binding`, for a player that has no base class of ours."""

    current: ClassVar[Objects]

    def __init__(self, entry: str, clock: Clock) -> None:
        self.doing = ""
        self.clock = clock
        self._returns: Sequence[str] = ()
        self._held: dict[int, object] = {}
        self._numbers: dict[int, int] = {}  # by each object's id
        self._next_number = itertools.count()
        self._rivals: dict[tuple[int, int], Rival] = {}
        if os.path.dirname(entry):  # so that it can import what was handed in beside it
            sys.path.append(os.path.abspath(os.path.dirname(entry)))

    def start(self) -> Message:
        return {"events": []}

    def handle(self, message: Message) -> str:
        Objects.current, self.doing, order = self, "", message["view"]
        for name in order.get("import", ()):
            importlib.import_module(name)
        if "player" in order:
            arguments, start = order["player"]
            binding = Binding(*load_player(arguments, start["seat"]), start)
            binding.start()
            self.player = binding.player
        if "call" not in order:
            self.clock.begin()  # loading counts as start-up, and not towards the match's total
            return "null"
        action, target, name, args, kwargs = pickle.loads(binascii.a2b_base64(order["call"]))
        for number in order.get("drop", ()):
            del self._numbers[id(self._held.pop(number))]

        self._returns = order.get("returns", ())
        if action == "get":
            answer = getattr(target, name, NOTHING)
        elif action == "next":
            answer = next(target, NOTHING)
        elif action == "method":
            answer = self._call(getattr(target, name), args, kwargs)
        else:
            function = _find(target, name) if action == "function" else target
            self.doing = "__init__" if isinstance(function, type) else ""
            answer = self._call(function, args, kwargs)
        return NOTHING if answer is NOTHING else self.written(answer)

    def written(self, answer: object) -> str:
        return Writer(self._returns, self._hold).text(answer)

    def _call(self, function: Any, args: Any, kwargs: Any) -> object:
        try:
            return function(*args, **kwargs)
        except TypeError as error:
            if error.__traceback__ and not error.__traceback__.tb_next:  # it was never entered
                error.args = (f"{error}{_place_of(function)}",)
            raise

    def _hold(self, thing: object) -> object:
        if id(thing) not in self._numbers:
            self._numbers[id(thing)] = next(self._next_number)
            self._held[self._numbers[id(thing)]] = thing
        classes = type(thing).__mro__
        members = {name: x for cls in reversed(classes[:-1]) for name, x in vars(cls).items()}
        shadowed = getattr(thing, "__dict__", ())
        methods = [n for n, x in members.items() if isinstance(x, _METHODS) and n not in shadowed]
        return ["object", self._numbers[id(thing)], list(map(class_name, classes)), methods]


class Rival:
    """Another player's object. It can be compared and kept in a dictionary, and nothing else."""

    def __init__(self, seat: int) -> None:
        self._seat = seat

    def __repr__(self) -> str:
        return f"<the player in seat {self._seat}>"

    def __deepcopy__(self, memo: object = None) -> Rival:
        return self

    __copy__ = __deepcopy__


def player() -> object:
    """For a teacher's test of a game that has a base class."""
    return Objects.current.player


def own(number: int) -> object:
    """What a stand-in of this seat's unpickles as."""
    return Objects.current._held[number]


def rival(seat: int, number: int) -> Rival:
    """What a stand-in of another seat's unpickles as."""
    return Objects.current._rivals.setdefault((seat, number), Rival(seat))


def _find(module: str, name: str) -> Any:
    found: Any = importlib.import_module(module)
    file = os.path.relpath(getattr(found, "__file__", None) or module)
    for part in name.split("."):
        if not hasattr(found, part):
            raise LoadError(f"{file} has no class or function called {name}")
        found = getattr(found, part)
    return found


def _place_of(function: Any) -> str:
    code = getattr(function, "__code__", None) or getattr(function.__init__, "__code__", None)
    return f" (see {os.path.relpath(code.co_filename)}, line {code.co_firstlineno})" if code else ""
