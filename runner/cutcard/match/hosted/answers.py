"""Read what `cutcard.sdk._values` wrote. It comes from a player, so any of it may be forged.

Nothing here imports or calls what a player names. An instance of one of the course's classes is
made without its constructor, and may not have a field that hides one of the class's methods.
"""

import binascii
import copy
import dataclasses
import enum
import importlib
import json
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

from cutcard.core.text import one_line
from cutcard.sdk._values import MOST_DEPTH, AnswerError, attributes_of

_CONTAINERS = {"list": list, "tuple": tuple, "set": set, "frozenset": frozenset}
_SCALARS: dict[str, Callable[..., object]] = {
    "int": lambda digits: int(digits, 16),
    "float": float,
    "complex": complex,
    "bytes": binascii.a2b_base64,
    "fraction": lambda above, below: Fraction(int(above, 16), int(below, 16)),
    "decimal": Decimal,
}


class AnswerReader:
    """`stand_in` is given an object's number, its classes and its methods."""

    def __init__(self, returns: Sequence[type], stand_in: Callable[..., object]) -> None:
        self._returns, self._stand_in = returns, stand_in

    def value(self, text: str) -> object:
        try:
            return self._read(json.loads(text), 0)
        except AnswerError:
            raise
        except Exception as error:
            raise AnswerError(f"it is not well formed ({one_line(repr(error))})") from None

    def _read(self, written: Any, depth: int) -> Any:
        if type(written) is not list:
            if type(written) is dict:
                raise TypeError("a bare object")
            return written
        if depth > MOST_DEPTH:
            raise AnswerError(f"it is nested more than {MOST_DEPTH} deep")
        tag, *parts = written
        if tag in _SCALARS:
            return _SCALARS[tag](*parts)
        if tag == "numpy":
            return _numpy(*parts)
        if tag == "object":
            return self._stand_in(*parts)
        items = [self._read(each, depth + 1) for each in parts]
        if tag == "dict":
            return dict(_pairs(items))
        if tag == "value":
            return _instance(self._returns[items[0]], items[1])
        return _CONTAINERS[tag](items)


def _numpy(kind: str, shape: list[int] | None, data: str) -> object:
    if not re.fullmatch(r"[<>|][biufc]\d\d?", kind):
        raise TypeError("an array that is not of numbers")
    array = importlib.import_module("numpy").frombuffer(binascii.a2b_base64(data), kind)
    return array[0] if shape is None else array.reshape(shape).copy()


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
        hidden = getattr(cls, name, None)
        if isinstance(hidden, cached_property):  # the course's code works it out again
            continue
        if name.startswith("__") or callable(hidden) or isinstance(hidden, property):
            field = one_line(name, 40)
            raise AnswerError(f"its {cls.__name__} has a field {field}, as a method has")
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
        return one_line(_shown(json.loads(text)), 300)
    except Exception:  # it was cut short, or forged
        return "..."


def _shown(written: Any) -> str:
    if not isinstance(written, list):
        return repr(written)
    match written:
        case ["list" | "tuple" | "set" | "frozenset" as tag, *items]:
            brackets = {"list": "[]", "tuple": "()"}.get(tag, "{}")
            return brackets[0] + ", ".join(map(_shown, items)) + brackets[1]
        case ["value", _, list() as fields] if fields[0] == "dict":
            return f"({', '.join(f'{k}={_shown(v)}' for k, v in _pairs(fields[1:]))})"
        case ["dict", *items]:
            return f"{{{', '.join(f'{_shown(k)}: {_shown(v)}' for k, v in _pairs(items))}}}"
        case ["value", _, member]:
            return member if isinstance(member, str) else _shown(member)
        case ["object", *_]:
            return f"<{written[2][0].rpartition(':')[2]}>"
        case ["nothing"]:
            return "nothing"
        case ["numpy", *_]:
            return repr(_numpy(*written[1:]).tolist())  # type: ignore[attr-defined]
    return repr(_SCALARS[written[0]](*written[1:]))


def _pairs(items: list[Any]) -> Any:
    return zip(items[::2], items[1::2], strict=True)
