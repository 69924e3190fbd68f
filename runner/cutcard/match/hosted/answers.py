"""Read what `cutcard.sdk._values` wrote. It comes from a player, so any of it may be forged.

Nothing here imports or calls what a player names. An instance of one of the course's classes is
made without its constructor, and may not have a field that hides one of the class's methods.
"""

import binascii
import copy
import dataclasses
import enum
import importlib
import itertools
import json
import math
import operator
import re
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

from cutcard.core.text import one_line
from cutcard.sdk._values import CONTAINERS, MOST_DEPTH, AnswerError, attributes_of, contents

_TOO_SLOW = "it is too slow to rebuild"
_MOST_SECONDS = 3  # of CPU time for one answer, which is well above what 4 MB of any sort takes
_MOST_DIGITS = 2**15  # dividing a number, or printing it, takes the square of its length
_MOST_ALIKE = 256  # keys with one hash, each of which every reader compares with all the others
_MOST_EMPTY_ROWS = 1000
_TOO_SHORT_TO_TIME, _LONGEST_SHOWN = 200, 4000
_decode = json.JSONDecoder().raw_decode
CHANGEABLE = list, dict, set, deque, bytearray


class AnswerReader:
    """`named` has a function for each tag by which an answer names an object, and for a text."""

    def __init__(self, returns: Sequence[type], named: Mapping[str, Callable[..., Any]]) -> None:
        self._returns, self._named = returns, named
        self.weight = 0  # about how many bytes of memory all its answers have taken
        self.in_a_test = False
        self._deadline = 0.0

    def value(self, text: str) -> object:
        began = time.thread_time() if len(text) > _TOO_SHORT_TO_TIME else 0.0
        self._deadline = began + _MOST_SECONDS if began else math.inf
        try:
            value = self._read(_decode(text)[0], 0)
        except AnswerError:
            raise
        except Exception as error:
            raise AnswerError(f"it is not well formed ({one_line(repr(error))})") from None
        slowness = round(time.thread_time() - began) << 25 if began else 0  # which adds up too
        self.weight += len(text) + 40 * text.count(",") + 100 * text.count("[") + slowness
        return value

    def _read(self, written: Any, depth: int) -> Any:
        if type(written) is not list:
            if type(written) is dict:
                raise TypeError("a bare object")
            return self._named["text"](written) if type(written) is str else written
        if depth > MOST_DEPTH:
            raise AnswerError(f"it is nested more than {MOST_DEPTH} deep")
        tag, *parts = written
        if tag not in ("list", "tuple") and time.thread_time() > self._deadline:
            raise AnswerError(_TOO_SLOW)
        if tag == "numpy" and self.in_a_test:
            return _comparable(_numpy(*parts))
        if tag in _SCALARS:
            return _SCALARS[tag](*parts)
        if tag in ("object", "lent", "same"):
            thing = self._named[tag](*parts)
            return self._read(parts[-1], depth + 1) if thing is None else thing
        items = [self._read(each, depth + 1) for each in parts]
        if tag == "value":
            return _instance(self._returns[items[0]], items[1])
        if tag == "dict":
            return self._hashed({}, items[::2], list(_pairs(items)))
        return CONTAINERS[tag](self._hashed(set(), items, items) if "set" in tag else items)

    def _hashed(self, collection: Any, keys: list[Any], items: list[Any]) -> Any:
        """A little at a time, since keys can be chosen to make each insertion slow."""
        # A course's own class may have a poor hash, which can slow no rival in a test.
        hashes = sorted(hash(x) for x in keys if not (self.in_a_test and type(x) in self._returns))
        is_crowded = any(map(operator.eq, hashes, hashes[_MOST_ALIKE:]))
        for start in range(0, len(items), _MOST_ALIKE):
            if is_crowded or (start and time.thread_time() > self._deadline):
                raise AnswerError(_TOO_SLOW)
            collection.update(items[start : start + _MOST_ALIKE])
        return collection


def _number(text: str, kind: type = int) -> Any:
    if len(text) > _MOST_DIGITS or (kind is Decimal and abs(kind(text).adjusted()) > _MOST_DIGITS):
        raise AnswerError(f"it has a number of more than {_MOST_DIGITS:,} digits")
    return int(text, 16) if kind is int else kind(text)


def _numpy(kind: str, shape: list[int] | None, data: str) -> Any:
    if not re.fullmatch(r"[<>|][biufc]\d\d?", kind):
        raise TypeError("an array that is not of numbers")
    array = importlib.import_module("numpy").frombuffer(binascii.a2b_base64(data), kind)
    if shape is None:
        return array[0]
    array = array.reshape(shape)
    # Rows with nothing in them cost the player nothing, but the engine may go through them.
    if math.prod(itertools.takewhile(bool, array.shape)) > max(array.size, _MOST_EMPTY_ROWS):
        raise AnswerError(f"it is an array of more than {_MOST_EMPTY_ROWS:,} empty rows")
    return array.copy()


def _comparable(array: Any) -> Any:
    """To NumPy, a narrow infinity equals any large number, and all of no items equal anything."""
    numpy = importlib.import_module("numpy")
    if array.size:
        return array.astype(numpy.result_type(array, "f8")) if numpy.isinf(array).any() else array

    def equals(self: Any, other: object) -> Any:
        if isinstance(other, int | float | list | tuple | numpy.ndarray | numpy.generic):
            assert self.size or not numpy.size(other), "the answer is an empty array"
        return numpy.ndarray.__eq__(self, other)

    return array.view(type("ndarray", (numpy.ndarray,), {"__eq__": equals}))


_SCALARS: dict[str, Callable[..., Any]] = {
    "int": _number,
    "float": float,
    "complex": complex,
    "bytes": binascii.a2b_base64,
    "fraction": lambda above, below: Fraction(_number(above), _number(below)),
    "decimal": lambda text: _number(text, Decimal),
    "numpy": _numpy,
}


def change(thing: Any, now: Any) -> None:
    """Give an object that the engine lent the `contents` that the player's copy has now."""
    before = contents(thing)
    if type(now) is not type(before):
        raise TypeError(f"a {type(thing).__name__} cannot hold that")
    if isinstance(thing, CHANGEABLE):
        thing.clear()
        (thing.update if isinstance(thing, dict | set) else thing.extend)(now)
    elif type(now) is not dict:
        thing[...] = now
    else:
        # The copy also lacks whatever a `__getstate__` left out.
        cls: Any = type(thing)
        for name in before.keys() - now if cls.__getstate__ is object.__getstate__ else ():
            delattr(thing, name)
        for name, value in now.items():
            if (name not in before or before[name] is not value) and _is_a_field(cls, name):
                setattr(thing, name, value)


def _is_a_field(cls: type, name: str) -> bool:
    hidden = getattr(cls, name, None)
    if name.startswith("__") or callable(hidden) or isinstance(hidden, property):
        raise AnswerError(f"its {cls.__name__} has a field {one_line(name, 40)}, as a method has")
    return not isinstance(hidden, cached_property)  # which the course's code works out again


def _instance(cls: Any, fields: Any) -> object:
    if issubclass(cls, enum.Enum):
        return cls[fields] if type(fields) is str else cls(fields)
    if issubclass(cls, tuple):
        return cls._make(fields) if hasattr(cls, "_make") else tuple.__new__(cls, fields)
    if dataclasses.is_dataclass(cls):  # without what a student's subclass has added
        declared = [x.name for x in dataclasses.fields(cls) if x.init or x.name in fields]
        fields = {name: fields[name] for name in declared}
    instance = object.__new__(cls)
    for name, value in fields.items():
        if _is_a_field(cls, name):
            object.__setattr__(instance, name, value)
    if dataclasses.is_dataclass(cls):
        _finish(instance)
    return instance


def _finish(instance: Any) -> None:
    """A dataclass's `__post_init__` checks it, and works out what its constructor is not given.

    That is run on a copy, since it may also change the given fields, as it has done once already.
    """
    post_init = getattr(type(instance), "__post_init__", None)
    if not post_init or post_init.__code__.co_argcount > 1:
        return
    finished = copy.deepcopy(instance)
    try:
        post_init(finished)
    except Exception as error:
        raise AnswerError(f"{type(instance).__name__} refuses it: {error}") from None
    given = {each.name for each in dataclasses.fields(instance) if each.init}
    for name, value in attributes_of(finished).items():
        if name not in given:
            object.__setattr__(instance, name, value)


def preview(text: str) -> str:
    """An answer for people to read, without the course's classes."""
    try:
        return one_line(_shown(json.loads(text[:_LONGEST_SHOWN])), 300)
    except Exception:  # it was cut short, or forged
        return "..."


def _shown(written: Any) -> str:
    if not isinstance(written, list):
        return repr(written)
    match written:
        case ["list" | "tuple" | "set" | "frozenset" | "deque" as tag, *items]:
            brackets = {"list": "[]", "deque": "[]", "tuple": "()"}.get(tag, "{}")
            return brackets[0] + ", ".join(map(_shown, items)) + brackets[1]
        case ["value", _, list() as fields] if fields[0] == "dict":
            return f"({', '.join(f'{k}={_shown(v)}' for k, v in _pairs(fields[1:]))})"
        case ["dict", *items]:
            return f"{{{', '.join(f'{_shown(k)}: {_shown(v)}' for k, v in _pairs(items))}}}"
        case ["value", _, member]:
            return member if isinstance(member, str) else _shown(member)
        case ["object", *_]:
            return f"<{written[2][0].rpartition(':')[2]}>"
        case ["same", _, _, inner]:
            return _shown(inner)
    scalar = _SCALARS[written[0]](*written[1:])
    return repr(scalar.tolist() if written[0] == "numpy" else scalar)


def _pairs(items: list[Any]) -> Any:
    return zip(items[::2], items[1::2], strict=True)
