"""The values that cross a hosted call, on the player's side.

An answer is written as JSON, which `match/hosted/answers.py` reads. The engine never unpickles what
a player sends. None, booleans, text and ordinary numbers stand for themselves. Anything else is a
list whose first item says what it is.

Arguments come from `match/python_engine/sending.py`. One that may be sent again has a key: a
number, or for a constant, which each side makes for itself, its place in the handout.
"""

import binascii
import json
import math
import operator
import pickle
import sys
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import Any

MOST_BYTES = 4 * 2**20
MOST_DEPTH = 50
TOO_LARGE = f"it is larger than the limit of {MOST_BYTES >> 20} MB"
CONTAINERS = {kind.__name__: kind for kind in (list, tuple, set, frozenset, deque)}
_ITSELF = {type(None), bool, str}
_SCALARS = str, int, float, complex, bytes, bytearray
_compact = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_SMALL = 300  # members of a collection in which constants are looked for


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
        if isinstance(value, loaded("torch", "Tensor")) and value.numel() == 1:
            numpy = sys.modules.get("numpy")  # whose numbers have `item` too
            return self.write(numpy.array(value.item())[()] if numpy else value.item(), depth)
        if is_numeric(value):
            data = binascii.b2a_base64(value.tobytes(), newline=False).decode()
            shape = value.shape if isinstance(value, loaded("numpy", "ndarray")) else None
            return ["numpy", value.dtype.str, shape, data]
        if isinstance(value, dict):
            return ["dict", *[self.write(x, depth) for pair in value.items() for x in pair]]
        exact = loaded("fractions", "Fraction"), loaded("decimal", "Decimal")
        return _scalar(value) if isinstance(value, exact) else self._by_reference(value)


def loaded(module: str, name: str) -> Any:
    """A class for `isinstance`, since importing it would be slow. The module may be a namesake."""
    return getattr(sys.modules.get(module), name, ())


def is_numeric(value: Any) -> bool:
    kinds = loaded("numpy", "ndarray"), loaded("numpy", "generic")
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


class Constants:
    def __init__(self) -> None:
        self.modules: list[str] = []  # of the handout, as far as the engine has imported it
        self.by_key: dict[Any, Any] = {}
        self.keys: dict[int, Any] = {}  # by each object's id
        self.plain: dict[str, object] = {}  # texts and tuples, by their `repr`
        self._seen: set[int] = set()

    def find(self) -> None:
        """In the modules that have been imported since the last time."""
        for name in self.modules:
            if name in sys.modules and id(sys.modules[name]) not in self._seen:
                self._search(f"{name}:", sys.modules[name])

    def _search(self, prefix: str, holder: object) -> None:
        self._seen.add(id(holder))
        for name, value in list(vars(holder).items()):
            if not name.startswith("__"):
                is_flat = type(value) is tuple and all(type(x) in (str, int, float) for x in value)
                is_plain = (is_flat or type(value) is str) and 1 < len(value) < _SMALL
                # One that was picked from a list may be a secret, which must not stand out in it.
                if is_plain and id(value) not in self._seen:
                    self.plain.setdefault(repr(value), value)
                self._add(prefix + name, value, 0)

    def _add(self, key: str, value: Any, depth: int) -> None:
        cls = value if isinstance(value, type) else type(value)
        is_new = id(value) not in self._seen
        self._seen.add(id(value))
        if type(value) is object or cls.__module__ in self.modules:
            # A member goes by what it holds, since the order may be drawn at random, and be secret.
            key += str(self.outline(value)) if depth else ""
            while depth and key in self.by_key:
                key += "'"
            self.by_key[key] = value
            self.keys.setdefault(id(value), key)
            if value is cls and is_new:
                self._search(f"{key}.", cls)
        elif cls in (list, tuple, dict) and value is not cls and depth < 2 and len(value) <= _SMALL:
            for member in [*value, *value.values()] if cls is dict else value:
                self._add(key, member, depth + 1)

    def outline(self, thing: object) -> dict[str, str]:
        """Its attributes, as text that is the same for a copy in another process."""
        text = Writer((), lambda inner: self.keys.get(id(inner))).text
        fields = {} if isinstance(thing, type) else attributes_of(thing)
        fields |= {"": tuple(thing)} if isinstance(thing, tuple) else {}
        try:
            return {name: text(value) for name, value in fields.items()}
        except AnswerError:
            return {"too large to tell": str(id(thing))}

    def own(self, value: Any) -> Any:
        """This side's text or tuple that is equal to the value, so that `is` holds too."""
        return self.plain.get(repr(value), value)


class Copies:
    """`own` and `rival` give what a stand-in of this seat's, or of another's, unpickles as."""

    def __init__(self, own: Callable[[int], object], rival: Callable[[int, int], object]) -> None:
        self.constants = Constants()
        self._makers = [self._kept, own, rival, self.constants.by_key.__getitem__]
        self.by_key: dict[Any, Any] = {}
        self.keys: dict[int, Any] = {}  # by each copy's id
        self.lent: list[Any] = []  # in the latest call that lent anything
        self._before: list[Any] = []  # what each of those held

    def load(self, order: Mapping[str, Any]) -> Any:
        """A call's action, target, name, args and kwargs."""
        for key in order.get("forget", ()):
            self.keys.pop(id(self.by_key.pop(key, None)), None)
        data, seeds = order["call"], self._makers.copy()
        if length := order.get("texts"):  # of a pickle that comes first
            seeds += map(self.constants.own, pickle.loads(data))
            data = data[length:]
        for key, sent in order.get("unchanged", ()):
            if key not in self.by_key:  # only in the engine's process, where `sent` is its pickle
                self.by_key[key] = pickle.loads(sent, buffers=self._makers)
            seeds.append(self.by_key[key])
        *call, to_keep, lent = pickle.loads(data, buffers=seeds)
        for key, copy in to_keep.items():
            self.keys.pop(id(self.by_key.get(key)), None)
            self.by_key[key], self.keys[id(copy)] = copy, key
        if lent:
            self.lent, self._before = lent, list(map(contents, lent))
        return call

    def _kept(self, key: Any, cls: Any, gone: tuple[str, ...] = (), args: Any = ()) -> object:
        """What an instance unpickles as: the copy that the player has already, if there is one.

        The pickle goes on to set its attributes, and `gone` are those that the engine has deleted.
        """
        copy: Any = (self if type(key) is int else self.constants).by_key.get(key)
        if cls is not type(copy) or (args and copy != cls.__new__(cls, *args)):
            copy = cls.__new__(cls, *args)
        elif own := getattr(copy, "__dict__", None):
            # What hides a default or a `cached_property` is no note, and would go out of date.
            for name in [name for name in own if name in gone or hasattr(cls, name)]:
                del own[name]
        self.by_key[key], self.keys[id(copy)] = copy, key
        return copy

    def changes(self) -> list[tuple[int, Any]]:
        """The index of each lent object that has changed, and what it holds now."""
        before, self._before = self._before, list(map(contents, self.lent))
        return [(n, now) for n, now in enumerate(self._before) if _differ(before[n], now)]


def contents(thing: Any) -> Any:
    """A shallow copy of the items, or else the attributes, of an object that is lent."""
    if isinstance(thing, list | deque | bytearray):
        return list(thing)
    if isinstance(thing, dict | set):
        return dict(thing) if isinstance(thing, dict) else set(thing)
    return thing.copy() if is_numeric(thing) else {} if callable(thing) else attributes_of(thing)


def _differ(before: Any, now: Any) -> bool:
    if type(now) is dict:
        before, now = [*before, *before.values()], [*now, *now.values()]
    if type(now) is list:  # by identity, since each item that can change is looked at in its turn
        return len(before) != len(now) or not all(map(operator.is_, before, now))
    return bool(before != now if type(now) is set else before.tobytes() != now.tobytes())
