"""What an engine holds in place of an object that lives in a player's process."""

from __future__ import annotations

import contextlib
import sys
import types
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any, NoReturn, Protocol

from cutcard.sdk._objects import NOTHING


class Owner(Protocol):
    number: int

    def ask(
        self, action: str, target: object, name: str, args: Any = (), kwargs: Any = None
    ) -> Any:
        """Have the player's process do something, and give what comes back."""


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

    owner: Owner
    number: int
    cls: type  # what it passes for
    methods: Collection[str]
    is_answer: bool = False  # an agent gave it, or the engine has read it as a collection
    is_agent: bool = False  # the engine has called one of its methods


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
        if name in remote.methods:
            return Method(self, name)
        if (value := remote.owner.ask("get", self, name)) is NOTHING:
            raise _Lacking(remote.owner.number, f"its {remote.cls.__name__} has no {name}", name)
        return value

    def __setattr__(self, name: str, value: object) -> None:
        _apply(setattr, self, name, value)

    def __delattr__(self, name: str) -> None:
        _apply(delattr, self, name)

    def __dir__(self) -> Any:
        return _apply(dir, self)

    def __str__(self) -> str:
        return str(_apply(str, self))

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)

    def __repr__(self) -> str:
        return f"<{self._cutcard_remote.cls.__name__} in seat {self._cutcard_remote.owner.number}>"

    def __bool__(self) -> bool:
        has_a_say = not {"__bool__", "__len__"}.isdisjoint(self._cutcard_remote.methods)
        return bool(_apply(bool, self)) if has_a_say else True

    def __next__(self) -> object:
        if (item := self._cutcard_remote.owner.ask("next", self, "__next__")) is NOTHING:
            raise StopIteration
        return item

    def __call__(self, *args: object, **kwargs: object) -> object:
        if "__call__" not in self._cutcard_remote.methods:
            _refuse(self, "a function")
        return self._cutcard_remote.owner.ask("apply", self, "call", args, kwargs)

    def __deepcopy__(self, memo: object = None) -> StandIn:
        return self

    __copy__ = __deepcopy__

    def __reduce_ex__(self, protocol: object) -> NoReturn:
        raise TypeError(f"{self!r} lives in a player's process, so it cannot be pickled")


@dataclass(frozen=True)
class Method:
    """It saves asking the player for the method before each call."""

    holder: StandIn
    __name__: str

    def __call__(self, *args: object, **kwargs: object) -> object:
        owner = self.holder._cutcard_remote.owner
        return owner.ask("method", self.holder, self.__name__, args, kwargs)

    def __reduce__(self) -> Any:
        return getattr, (self.holder, self.__name__)


def _apply(function: Callable[..., Any], stand_in: StandIn, *args: object) -> Any:
    name = f"__{function.__name__}__"
    return stand_in._cutcard_remote.owner.ask("apply", function, name, (stand_in, *args))


def _refuse(stand_in: StandIn, needed: str) -> NoReturn:
    remote = stand_in._cutcard_remote
    text = f"it gave an object of class {remote.cls.__name__} where the game needs {needed}"
    raise _WrongKind(remote.owner.number, text)


def _special(name: str, needed: str, is_passed_on: bool) -> Callable[..., object]:
    def method(self: StandIn, *args: object) -> object:
        if not (is_passed_on and name in self._cutcard_remote.methods):
            _refuse(self, needed)
        return Method(self, name)(*args)

    return method


# Without these, an answer of the wrong kind would pass for a failure of the engine's own. Sums and
# comparisons are never passed on, or a player could be legal when checked and illegal when used.
# Nor is `in`, which Python then answers by going through the items.
_COLLECTIONS = "len iter getitem setitem"
_NUMBERS = "index int float neg abs lt le gt ge add radd sub rsub mul rmul mod floordiv truediv"
for _names, _needed in [(_COLLECTIONS, "a collection"), (_NUMBERS, "a plain value")]:
    for _name in _names.split():
        setattr(StandIn, f"__{_name}__", _special(f"__{_name}__", _needed, _names is _COLLECTIONS))


def class_for(names: Iterable[str], may_be: Callable[[type], bool]) -> type:
    """A class with the name of the first, under those of the course's that the player claims."""
    first, *_ = names = list(names)
    bases: list[type] = []
    for name in names:
        cls = known_class(name)
        if cls and may_be(cls) and not any(issubclass(each, cls) for each in bases):
            bases.append(cls)
    title = "".join(filter(str.isprintable, first.rpartition(":")[2]))[:60]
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
