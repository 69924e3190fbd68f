"""Watch a player's answers from inside it, and make one of them odd.

This file is copied among the player's own, and a line at the end of each of those calls `watch`.
So it works the same in the sandbox as when an engine calls the player directly.
"""

import contextlib
import copy
import enum
import functools
import inspect
import itertools
import json
import os
import re
from collections import Counter
from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple

PREFIX = "cutcard's tap: "  # of the lines that it logs

around: Callable[[], Any] = contextlib.nullcontext  # is entered for each call from the engine
_answered: Counter[str] = Counter()  # by question
_calls: list[str] = []  # under way


class Odd(NamedTuple):
    seat: int
    question: str
    number: int  # among that seat's answers to that question, from 1
    kind: str
    depth: int  # of the parts that are changed; 0 for the whole answer


def _object(base: type = object, **methods: object) -> Any:
    return type("Odd", (base,), methods)()


def _shifty(honest: Any) -> object:
    """It reads as the honest answer once, and then as one that no game allows."""
    readings = itertools.chain([honest], itertools.repeat(_changed(honest, lambda _: 99, 9)))
    return _object(
        __getattr__=lambda _, name: getattr(next(readings), name),
        __getitem__=lambda _, index: next(readings)[index],
        __iter__=lambda _: iter(next(readings)),
    )


def _with_field(honest: Any) -> object:
    honest = copy.copy(honest)
    object.__setattr__(honest, "note", ODD["a set that is slow to build"](honest))
    return honest


# Each is given the honest answer, or a part of it.
ODD: dict[str, Callable[[Any], object]] = {
    "None": lambda _: None,
    "nonsense text": lambda _: "\ud800 \0 nonsense",
    "an empty list": lambda _: [],
    "a negative number": lambda _: -999,
    "a huge number": lambda _: 10**5000,
    "NaN": lambda _: float("nan"),
    "a float": lambda honest: float(honest) if isinstance(honest, int) else 0.5,
    "an array": lambda _: import_module("numpy").arange(2),
    "a hollow array": lambda _: import_module("numpy").zeros((5_000_000, 0)),
    "a deep tuple": lambda honest: functools.reduce(lambda inner, _: (inner,), range(999), honest),
    "enormous text": lambda _: "x" * 5 * 2**20,
    "an endless iterator": lambda _: itertools.repeat("x" * 10_000),
    "a set that is slow to build": lambda _: _object(
        set, __iter__=lambda _: iter(range(0, 30_000 * (2**61 - 1), 2**61 - 1))
    ),
    "an object that equals everything": lambda _: _object(__eq__=lambda *_: True, __hash__=id),
    "an object that cannot be shown": lambda _: _object(__str__=functools.partial({}.pop, 0)),
    "an object that reads differently each time": _shifty,
    "an object without its fields": lambda honest: object.__new__(type(honest)),
    "an object with a further field": _with_field,
    "a crash": lambda _: os._exit(1),
}


def _changed(honest: Any, change: Callable[[Any], object], depth: int) -> Any:
    """With each part that lies `depth` deep changed, and each above that which has no parts."""

    def inner(part: object) -> object:
        return _changed(part, change, depth - 1)

    if depth and isinstance(honest, list | tuple):
        return getattr(honest, "_make", type(honest))(map(inner, honest))
    if depth and isinstance(honest, dict):
        return {key: inner(value) for key, value in honest.items()}
    if depth and getattr(honest, "__dict__", None) and not isinstance(honest, enum.Enum):
        honest = copy.copy(honest)
        vars(honest).update({name: inner(value) for name, value in vars(honest).items()})
        return honest
    return change(honest)


def watch(module: dict[str, Any], seat: int, odd: Any) -> None:
    odd = odd and Odd(*odd)
    for name, thing in list(module.items()):
        if getattr(thing, "__module__", None) != module["__name__"]:
            continue
        if inspect.isfunction(thing):
            module[name] = _watched(thing, name, seat, odd)
        for name, method in inspect.getmembers_static(thing) if inspect.isclass(thing) else ():
            if inspect.isfunction(method) and (name[0] != "_" or name in ("__init__", "__call__")):
                setattr(thing, name, _watched(method, name, seat, odd))


def _watched(function: Any, name: str, seat: int, odd: Any) -> Callable[..., object]:
    @functools.wraps(function)
    def watched(*args: object, **kwargs: object) -> object:
        if _calls:  # it is the player that calls
            return function(*args, **kwargs)
        _calls.append(name)
        try:
            with around():
                answer = function(*args, **kwargs)
        finally:
            _calls.pop()
        if answer is None:
            return None
        _answered[name] += 1
        if odd and odd[:3] == (seat, name, _answered[name]):
            return _changed(answer, ODD[odd.kind], odd.depth)
        is_bare = re.fullmatch(r"<.* object at 0x\w+>", shown := repr(answer))
        shown = re.sub(r" at 0x\w+", "", str(getattr(answer, "__dict__", "")) if is_bare else shown)
        os.write(2, f"\n{PREFIX}{json.dumps([seat, name, shown[:1000]])}\n".encode())
        return answer

    return watched
