"""Write a hosted player's answer as JSON. The engine never unpickles what a player sends.

None, booleans, text and ordinary numbers stand for themselves. Anything else is a list whose
first item says what it is. `match/hosted/answers.py` reads them.
"""

import binascii
import json
import math
import sys
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

MOST_BYTES = 4 * 2**20
MOST_DEPTH = 50
TOO_LARGE = f"it is larger than the limit of {MOST_BYTES >> 20} MB"
CONTAINERS = {kind.__name__: kind for kind in (list, tuple, set, frozenset, deque)}
_ITSELF = {type(None), bool, str}
_SCALARS = str, int, float, complex, bytes, bytearray
_compact = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class AnswerError(Exception):
    """The answer cannot come back. The text says why."""


def class_name(cls: type) -> str:
    return f"{cls.__module__}:{cls.__qualname__}"


class Writer:
    """For one answer. `by_reference` writes whatever does not come back by value."""

    def __init__(self, returns: Sequence[str], by_reference: Callable[[object], object]) -> None:
        self._returns = returns
        self._by_reference = by_reference
        self._left = MOST_BYTES  # so that we stop early. Each value takes two bytes at least

    def text(self, answer: object) -> str:
        written = self.write(answer, 0)
        text = str(written) if type(written) is int else _compact(written)  # the first is faster
        if len(text) > MOST_BYTES:
            raise AnswerError(TOO_LARGE)
        return text

    def write(self, value: Any, depth: int) -> object:
        kind = type(value)
        self._left -= 2 + len(value) if kind is str else 2
        if self._left < 0:
            raise AnswerError(TOO_LARGE)
        if kind in _ITSELF or (kind is int and -(2**63) < value < 2**63):
            return value
        if depth == MOST_DEPTH:
            raise AnswerError(f"it is nested more than {MOST_DEPTH} deep, or holds itself")
        if kind is tuple:  # as most moves are
            return ["tuple", *[self.write(each, depth + 1) for each in value]]
        return self.write_object(value, depth + 1)

    def write_object(self, value: Any, depth: int) -> object:
        kind = type(value)
        for name in map(class_name, kind.__mro__) if self._returns else ():
            if name in self._returns:
                return ["value", self._returns.index(name), self.write(_fields(value), depth)]
        if isinstance(value, _SCALARS) and not is_numeric(value):
            return _scalar(value)
        for tag, container in CONTAINERS.items():
            if isinstance(value, container):
                return [tag, *[self.write(each, depth) for each in value]]
        if isinstance(value, _loaded("torch", "Tensor")) and value.numel() == 1:
            numpy = sys.modules.get("numpy")  # whose numbers have `item` too
            return self.write(numpy.array(value.item())[()] if numpy else value.item(), depth)
        if is_numeric(value):
            data = binascii.b2a_base64(value.tobytes(), newline=False).decode()
            shape = value.shape if isinstance(value, _loaded("numpy", "ndarray")) else None
            return ["numpy", value.dtype.str, shape, data]
        if isinstance(value, dict):
            return ["dict", *[self.write(x, depth) for pair in value.items() for x in pair]]
        exact = _loaded("fractions", "Fraction"), _loaded("decimal", "Decimal")
        return _scalar(value) if isinstance(value, exact) else self._by_reference(value)


def _loaded(module: str, name: str) -> Any:
    """A class for `isinstance`, since importing it would be slow. The module may be a namesake."""
    return getattr(sys.modules.get(module), name, ())


def is_numeric(value: Any) -> bool:
    kinds = _loaded("numpy", "ndarray"), _loaded("numpy", "generic")
    return isinstance(value, kinds) and value.dtype.kind in "biufc"


def _scalar(value: Any) -> object:
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, int):
        return ["int", hex(value)]
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else ["float", repr(float(value))]
    if isinstance(value, bytes | bytearray):
        return ["bytes", binascii.b2a_base64(value, newline=False).decode()]
    if isinstance(value, complex):
        return ["complex", repr(complex(value))]
    if hasattr(value, "denominator"):
        return ["fraction", hex(value.numerator), hex(value.denominator)]
    return ["decimal", str(value)]


def _fields(value: Any) -> object:
    """Of an enum's member, a named tuple, or any other of the course's value classes."""
    if hasattr(type(value), "__members__"):
        return value.name if value.name in type(value).__members__ else value.value  # or flags
    if isinstance(value, tuple):
        return list(value)
    return attributes_of(value)


def attributes_of(value: object) -> dict[str, Any]:
    state: Any = object.__getstate__(value)  # its dictionary, or that and its slots
    own, slots = state if isinstance(state, tuple) else (state, None)
    return {**(own or {}), **(slots or {})}
