"""What an engine holds in place of an object that lives in a player's process."""

import contextlib
import copy
import itertools
import sys
import types
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn, Self

from cutcard.core.text import worded
from cutcard.sdk._objects import NOTHING

_LONGEST = 2**24  # that a stand-in may say it is, since `list` makes room for that many
_ONE_BY_ONE, _AT_ONCE = 32, 1000  # of an iterator's items
_GETTERS = {*dir(str), *dir(tuple), *dir(types.MappingProxyType), "item", "tolist"}


class Unfit(Exception):
    """The engine needed something of a player's object that it does not have.

    An engine may look for a method that is optional, so it is a fault only if `run` lets it out.
    """

    def __init__(self, seat: int, text: str, lacking: str = "") -> None:
        super().__init__(text)
        self.seat, self.lacking = seat, lacking


class _Lacking(Unfit, AttributeError):
    pass


class _WrongKind(Unfit, TypeError):
    pass


@dataclass(eq=False)
class Remote:
    """An object in a player's process."""

    owner: Any  # an `EngineSeat`
    number: int
    cls: type  # what it passes for
    methods: Collection[str]
    turn: int  # its owner's, when the readings were taken
    name: str = "call"  # of the attribute that it is
    is_given: bool = False  # it is the answer to a call, or a part of one
    is_answer: bool = False  # an agent gave it, or the engine has read it as a collection
    is_agent: bool = False  # the engine has made it, or has told it something
    poses: bool = False  # it is an agent, and has been given in an answer too
    asked: set[str] = field(default_factory=set)  # the methods called, apart from getters
    readings: dict[object, Any] = field(default_factory=dict)
    later: "StandIn | None" = None  # for the same object in a later answer, which must outlast this

    @property
    def is_fixed(self) -> bool:
        """Whether it reads the same for good. An agent does so until its seat's next call."""
        return self.is_given and not self.is_agent and bool(self.owner.in_a_game)

    def may_be_a_move(self, method: str) -> bool:
        is_given = (self.is_answer and self.is_fixed) or (self.poses and method not in self.asked)
        return is_given and method not in self.owner.handout.starters_functions

    def refuse(self, needed: str) -> NoReturn:
        text = f"it gave an object of class {self.cls.__name__} where the game needs {needed}"
        raise _WrongKind(self.owner.number, text)

    def goes_by_items(self, needed: str) -> bool:
        """If so, its length and indexing are those of its items, so the three cannot disagree."""
        if needed not in self.methods or self.poses:
            self.refuse("a collection")
        self.is_answer = True
        return self.is_fixed and "__iter__" in self.methods and "keys" not in self.methods

    def reading(self, what: object, read: Callable[[], Any], may_be_late: bool = False) -> Any:
        if self.turn != self.owner.turn and not self.is_fixed:
            self.readings, self.turn = {}, self.owner.turn
        if what not in self.readings:
            self.readings[what] = value = read()
            # The player has been told more since, and could have chosen this part of it only now.
            is_late = self.turn != self.owner.turn and self.is_answer and value is not NOTHING
            if is_late and not may_be_late:
                why = worded("read_late", seat=self.owner.number, cls=self.cls.__name__)
                self.owner.channel.fail(why, [self.owner.number])
        return self.readings[what]


class StandIn:
    """Its own one attribute has a name that no engine will want."""

    __slots__ = ("__weakref__", "_cutcard_remote")
    _cutcard_remote: Remote

    def __init__(self, remote: Remote) -> None:
        object.__setattr__(self, "_cutcard_remote", remote)

    @property  # type: ignore[misc]
    def __class__(self) -> type:  # which `isinstance` goes by
        return self._cutcard_remote.cls

    def __getattr__(self, name: str) -> Any:
        remote = self._cutcard_remote
        # Libraries trust such names: NumPy would read memory at an `__array_interface__`.
        if name.startswith("__") and name not in ("__name__", "__qualname__"):
            raise AttributeError(name)
        for cls in remote.owner.handout.returns if remote.may_be_a_move(name) else ():
            if callable(getattr(cls, name, None)):  # the move would judge itself
                remote.refuse(f"one of its own classes, with {name}")
        if name in remote.methods:
            return Method(self, name)
        value = remote.reading(name, lambda: remote.owner.read(remote, "get", self, name))
        if value is NOTHING:
            raise _Lacking(remote.owner.number, f"its {remote.cls.__name__} has no {name}", name)
        if type(value) is StandIn:
            value._cutcard_remote.name = name
        return value

    def __setattr__(self, name: str, value: object) -> None:
        _write(setattr, self, name, value)

    def __delattr__(self, name: str) -> None:
        _write(delattr, self, name)

    def __dir__(self) -> Any:
        return _read(dir, self)

    def __str__(self) -> str:
        return str(_read(str, self))

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __repr__(self) -> str:
        return f"<{self._cutcard_remote.cls.__name__} in seat {self._cutcard_remote.owner.number}>"

    def __bool__(self) -> bool:
        if "__bool__" in self._cutcard_remote.methods:
            return bool(_read(bool, self))
        return "__len__" not in self._cutcard_remote.methods or bool(len(self))

    def __len__(self) -> int:
        by_items = self._cutcard_remote.goes_by_items("__len__")
        length = len(_all(self)) if by_items else _read(len, self)
        if type(length) is not int or not 0 <= length <= _LONGEST:
            self._cutcard_remote.refuse("a collection")
        return length

    def __getitem__(self, key: Any) -> Any:
        if self._cutcard_remote.goes_by_items("__getitem__") and isinstance(key, int | slice):
            return _all(self)[key]
        remote, call = self._cutcard_remote, ("method", self, "__getitem__", key)
        if remote.is_agent:  # such as a student's own table, which a test may look up many times
            return Method(self, "__getitem__")(key)
        what = "[]", key if key.__hash__ else repr(key)
        return remote.reading(what, lambda: remote.owner.read(remote, *call))

    def __setitem__(self, key: object, value: object) -> None:
        self._cutcard_remote.goes_by_items("__setitem__")
        Method(self, "__setitem__")(key, value)

    def __iter__(self) -> Iterator[Any]:
        self._cutcard_remote.goes_by_items("__iter__")
        return _items(self)

    def __next__(self) -> object:
        self._cutcard_remote.goes_by_items("__next__")
        return next(_items(self, takes=True))

    def __call__(self, *args: object, **kwargs: object) -> object:
        remote = self._cutcard_remote
        if "__call__" not in remote.methods:
            remote.refuse("a function")
        remote.is_agent = True
        return remote.owner.ask("apply", self, remote.name, args, kwargs)

    def __deepcopy__(self, memo: object = None) -> Self:
        return self

    __copy__ = __deepcopy__

    def __reduce_ex__(self, protocol: object) -> NoReturn:
        raise TypeError(f"{self!r} lives in a player's process, so it cannot be pickled")


@dataclass(unsafe_hash=True)
class Method:
    """It saves asking the player for the method before each call."""

    holder: StandIn
    __name__: str

    def __call__(self, *args: object, **kwargs: object) -> object:
        remote, call = self.holder._cutcard_remote, ("method", self.holder, self.__name__)
        is_known, is_a_move = self.__name__ in _GETTERS, remote.may_be_a_move(self.__name__)
        # Such as `move.get("row")`, or `move.row()` unless it has been told something.
        is_getter = is_known or not (args or (remote.is_fixed and remote.asked))
        if not kwargs and ((is_known and remote.is_fixed) or (is_a_move and is_getter)):
            what, read = (self.__name__, repr(args)), remote.owner.read
            return remote.reading(what, lambda: read(remote, *call, *args), not is_known)
        remote.is_agent |= not is_a_move  # a move stays as it was read, whatever it is told
        remote.asked.add(self.__name__)
        return remote.owner.ask(*call, args, kwargs)

    def __reduce__(self) -> Any:
        return getattr, (self.holder, self.__name__)


def _read(function: Callable[..., Any], stand_in: StandIn) -> Any:
    remote = stand_in._cutcard_remote
    call = "apply", function, f"__{function.__name__}__", stand_in
    is_for_a_log = function in (str, dir)
    return remote.reading(function, lambda: remote.owner.read(remote, *call), is_for_a_log)


def _write(function: Callable[..., Any], stand_in: StandIn, name: str, *value: object) -> None:
    remote, call = stand_in._cutcard_remote, ("apply", function, f"__{function.__name__}__")
    if remote.is_fixed and remote.is_answer:  # which must not give the move more time
        remote.owner.read(remote, *call, stand_in, name, *value)
    else:
        remote.owner.ask(*call, (stand_in, name, *value))
    if remote.is_fixed:
        remote.readings[name] = value[0] if value else NOTHING


def _items(stand_in: StandIn, takes: bool = False) -> Iterator[Any]:
    """Each is asked for once. Only `next` uses up those of an answer."""
    remote, seat = stand_in._cutcard_remote, stand_in._cutcard_remote.owner

    def asked_for() -> Iterator[object]:
        source = seat.read(remote, "apply", iter, "__iter__", stand_in)
        turn, in_a_row = seat.turn, 0
        while True:
            # We read ahead only in a long run, since an iterator may depend on the calls between.
            turn, in_a_row = seat.turn, in_a_row + 1 if turn == seat.turn else 0
            count = 1 if in_a_row < _ONE_BY_ONE else _AT_ONCE
            more = seat.read(remote, "items", source, "__next__", count)
            yield from more if type(more) is list else remote.refuse("a collection")
            if len(more) < count:
                return

    items: Iterator[Any] = remote.reading(iter, lambda: itertools.tee(asked_for(), 1)[0], takes)
    is_used_up = takes or ("__next__" in remote.methods and not remote.is_fixed)
    return items if is_used_up else copy.copy(items)


def _all(stand_in: StandIn) -> Any:
    return stand_in._cutcard_remote.reading(tuple, lambda: tuple(_items(stand_in)), True)


# Without these, an answer of the wrong kind would pass for a failure of the engine's own. Sums and
# comparisons are never passed on, or a player could be legal when checked and illegal when used.
# Nor is `in`, which Python then answers by going through the items.
_NUMBERS = "index int float neg abs lt le gt ge add radd sub rsub mul rmul mod floordiv truediv"
for _name in _NUMBERS.split():
    setattr(StandIn, f"__{_name}__", lambda self, *_: self._cutcard_remote.refuse("a plain value"))


def class_for(names: Sequence[str], handout: Any) -> type:
    """A class with the name of the first, under those of the course's that the player claims."""
    bases: list[type] = []
    for name in names:
        cls = known_class(name)
        if cls and handout.has_class(cls) and not any(issubclass(each, cls) for each in bases):
            # A stand-in never passes for a value, which the engine would trust not to change.
            is_a_value = any(issubclass(cls, x) or issubclass(x, cls) for x in handout.returns)
            bases += [] if is_a_value else [cls]
    title = "".join(filter(str.isprintable, names[0].rpartition(":")[2]))[:60]
    with contextlib.suppress(Exception):  # they may not go together
        return types.new_class(title, tuple(bases))
    return type(title, (), {})


def known_class(name: str) -> type | None:
    """Among the modules that the engine has imported. A player's word imports nothing."""
    module, _, path = name.partition(":")
    found: object = sys.modules.get(module)
    for part in path.split("."):
        found = getattr(found, "__dict__", {}).get(part)
    return found if isinstance(found, type) else None
