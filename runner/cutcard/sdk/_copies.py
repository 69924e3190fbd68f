"""A player's copies of the engine's objects. `match/python_engine/sending.py` is the other side.

An object that may be sent again has a key. That is a number, or for one of the handout's constants,
which each side makes for itself, its place in the handout.
"""

import binascii
import operator
import pickle
import sys
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any

from ._values import AnswerError, Writer, attributes_of, is_numeric

# Takes the next of a pickle's `buffers` into its memo, where the rest of the pickle refers to it.
_SEED = pickle.NEXT_BUFFER + pickle.MEMOIZE + pickle.POP
_SMALL = 300  # members of a collection in which constants are looked for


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
        seeds: list[Any] = []
        if "seeds" in order:
            plain, unchanged = pickle.loads(binascii.a2b_base64(order["seeds"]))
            seeds += map(self.constants.own, plain)
            seeds += [self.by_key[x] if x in self.by_key else self._loads(y) for x, y in unchanged]
        *call, to_keep, lent = self._loads(binascii.a2b_base64(order["call"]), *seeds)
        for key, copy in to_keep.items():
            self.keys.pop(id(self.by_key.get(key)), None)
            self.by_key[key], self.keys[id(copy)] = copy, key
        if lent:
            self.lent, self._before = lent, list(map(contents, lent))
        return call

    def _loads(self, data: bytes, *seeds: Any) -> Any:
        seeds = (*self._makers, *seeds)
        return pickle.loads(_SEED * len(seeds) + data, buffers=seeds)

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
