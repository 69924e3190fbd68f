"""Pickle the calls to one player, whose copies then behave as the engine's own objects would.

`sdk/_values.py` is the other side.
"""

import contextlib
import copyreg
import io
import pickle
import re
import reprlib
import sys
import threading
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from types import FunctionType, SimpleNamespace
from typing import Any

from cutcard.core.text import one_line
from cutcard.sdk._objects import Rival
from cutcard.sdk._values import Copies, class_name, loaded

from .channel import Handout
from .stand_ins import Remote, StandIn, known_class

_ROOM = 2 * 2**20  # a copy that is not sent again lasts for this many calls, over its size
_FEW = 16  # notes are not looked for among more objects than this
_DEEPEST, _STACK = 150_000, 250 * 2**20  # for a long chain of objects
_LONGEST_DESCRIPTION = 1200
_NUMBERS = {type(None), bool, int, float}
_ATOMS = _NUMBERS | {complex, str, bytes, StandIn, pickle.PickleBuffer}
# Every pickle's first seeds, which are only marks. `Copies` has a function in the place of each.
_MAKERS = _KEPT, _OWN, _RIVAL, _CLASS_AT = [partial(int) for _ in range(4)]
# Takes the next of a pickle's `buffers` into its memo, where the rest of the pickle refers to it.
_SEED = pickle.NEXT_BUFFER + pickle.MEMOIZE + pickle.POP
_MEMO = {id(each): (index, each) for index, each in enumerate(_MAKERS)}


@dataclass(slots=True)
class Sent:
    """An object of the engine's, of which the player has a copy."""

    key: Any
    thing: object
    names: Collection[str] = ()  # of all the attributes that it has been sent with
    expires: int = 0
    print: bytes | None = None  # its own pickle, by which we see whether it has changed


class Sender:
    def __init__(self, seat: int, handout: Handout, lends: tuple[type, ...]) -> None:
        self.seat, self.handout, self._lends = seat, handout, lends
        self.is_private = cache(lambda module: handout.is_private(sys.modules.get(module)))
        self.by_key: dict[Any, Sent] = {}
        self.lent: list[Any] = []  # in the latest call that lent anything
        self._by_id: dict[int, Sent] = {}
        self._plain: dict[int, object] = {}  # the constant texts and tuples that it has been sent
        self._prints: list[tuple[Sent, bytes]] = []
        self._calls = self._numbers = self._swept = self._bytes_since_sweep = 0
        self._nothing = _Quick(self, None)

    def entry(self, thing: object) -> Sent:
        if (sent := self._by_id.get(id(thing))) is None:
            self._numbers += 1
            sent = Sent(self.handout.constants.keys.get(id(thing), self._numbers), thing)
            self._by_id[id(thing)] = self.by_key[sent.key] = sent
        return sent

    def order(self, call: tuple[Any, ...]) -> tuple[dict[str, Any], "Pickling"]:
        """The call is an action, its target, a name, args and kwargs."""
        self._prints = []
        _, target, _, args, kwargs = call
        if type(target) is int and not kwargs and _NUMBERS.issuperset(map(type, args)):
            return {"call": pickle.dumps((*call, {}, []))}, self._nothing
        self._calls += 1
        order: dict[str, Any] = {"forget": forgotten} if (forgotten := self._sweep()) else {}
        given = [x for x in (*args, *kwargs.values()) if type(x) not in _ATOMS]
        lent = [x for x in given if isinstance(x, self._lends)]
        lent = lent and self._lend(lent)
        unchanged, to_keep = self._compare(given)
        seeds = [self.by_key[key].thing for key, _ in unchanged]
        pickling = _pickled(self, (*call, to_keep, lent), [*self._plain.values(), *seeds])
        # Only now do we know which constant texts it holds. The others may be secrets.
        if len(self._plain) < len(plain := self.handout.constants.plain):
            memo = pickling.memo.copy()
            if len(held := {id(x): x for x in plain.values() if id(x) in memo}) > len(self._plain):
                self._plain = held
                pickling = _pickled(self, (*call, to_keep, lent), [*self._plain.values(), *seeds])
        first = pickle.dumps([*self._plain.values()]) if self._plain else b""
        # The player is sent only the lengths of the pickles that it has had already.
        order |= {"call": first + pickling.data, "texts": len(first), "unchanged": unchanged}
        self._bytes_since_sweep += len(pickling.data)
        for sent in pickling.sent:
            sent.expires = self._calls + 1 + _ROOM // len(pickling.data)
        return order, pickling

    def note_arrival(self) -> None:
        """A player that gave no answer may have been cut off before it read the call."""
        for sent, data in self._prints:
            sent.print, sent.expires = data, self._calls + 1 + _ROOM // len(data)

    def _compare(self, given: list[Any]) -> tuple[list[tuple[Any, bytes]], dict[Any, object]]:
        """Those that the player has already, with any notes; and those that it is to keep."""
        unchanged, to_keep = [], dict[Any, object]()
        for thing in self._notebooks(given, 0, True).values():
            sent = self.entry(thing)
            before, sent.print = sent.print, None
            with contextlib.suppress(Exception):  # it is no notebook, or the call itself will fail
                alone = _Quick(self, thing, most=_FEW)
                self._prints.append((sent, alone.data))
                if alone.data == before:
                    unchanged.append((sent.key, before))
                    # Another call may have brought a different state of an instance in it.
                    to_keep |= {x.key: x.thing for x in alone.sent}
                to_keep[sent.key] = thing
        return unchanged, to_keep

    def _notebooks(self, things: Iterable[Any], depth: int, is_new: bool) -> dict[int, object]:
        """Arguments, and the dicts in them. In one that was sent before, only an empty dict counts.

        Otherwise a move that a player tried out on its board would stay in the parts of that board
        which had not changed since.
        """
        found: dict[int, object] = {}
        for thing in things:
            kind: Any = type(thing)
            if kind in _ATOMS or callable(thing) or (not depth and isinstance(thing, self._lends)):
                continue
            if (kind is dict and (is_new or not thing)) or (not depth and kind is not tuple):
                found[id(thing)] = thing
            is_open = kind is SimpleNamespace or _is_ordinary(kind)
            inside = getattr(thing, "__dict__", ()) if is_open else thing
            if depth < 2 and type(inside) in (dict, list, tuple) and len(inside) <= _FEW:
                inside = inside.values() if type(inside) is dict else inside
                if not _ATOMS.issuperset(map(type, inside)):
                    is_new_inside = not depth and id(thing) not in self._by_id
                    found |= self._notebooks(inside, depth + 1, is_new_inside)
        return found

    def _lend(self, things: list[Any]) -> list[Any]:
        """All that a pickle of them holds."""
        memo = _pickled(self, things, []).memo.copy()  # which starts with the marks and the list
        held = [x for _, x in sorted(memo.values())][len(_MAKERS) + 1 :]
        held = [x for x in held if type(x) not in _ATOMS and type(x) is not tuple]
        attributes = {id(getattr(x, "__dict__", None)) for x in held}
        self.lent = [x for x in held if id(x) not in attributes]
        return self.lent

    def _sweep(self) -> list[int]:
        """Forget what the engine has let go of, or the copies would fill the player's memory."""
        if len(self._by_id) < 2 * self._swept + 4 and self._bytes_since_sweep < _ROOM // 8:
            return []
        forgotten = []
        for key in [x for x in self.by_key if type(x) is int]:  # a holder goes before what it holds
            sent = self.by_key[key]
            if sys.getrefcount(sent.thing) <= 2 or sent.expires < self._calls:
                del self.by_key[key], self._by_id[id(sent.thing)]
                forgotten.append(key)
        self._swept, self._bytes_since_sweep = len(self._by_id), 0
        return forgotten


class Pickling:
    """One pickle, made at once. The player has the `seeds`, so it only refers to those."""

    memo: Any

    def __init__(
        self, sender: Sender, thing: Any, seeds: Sequence[object] = (), most: int = sys.maxsize
    ) -> None:
        file = io.BytesIO()
        super().__init__(file, protocol=5)  # type: ignore[call-arg]
        self._sender, self._most, self._constants = sender, most, sender.handout.constants.keys
        self._cloud: Any = None
        self.modules: set[str] = set()  # that the player will need
        self.own: dict[int, StandIn] = {}
        self.rivals: list[Remote] = []
        self.sent: list[Sent] = []
        self.memo = _MEMO | {id(x): (n, x) for n, x in enumerate(seeds, 4)} if seeds else _MEMO
        file.write(_SEED * (len(_MAKERS) + len(seeds)))
        self.dump(thing)  # type: ignore[attr-defined]
        self.data = file.getvalue()

    def reducer_override(self, thing: Any) -> Any:
        kind: Any = type(thing)
        if kind is StandIn:
            remote = thing._cutcard_remote
            if remote.owner.number == self._sender.seat:
                self.own[remote.number] = thing
                return _OWN, (remote.number,)
            self.rivals.append(remote)
            return _RIVAL, (remote.owner.number, remote.number)
        if key := self._constants.get(id(thing)):
            self.modules.add(key.partition(":")[0])
        if kind is FunctionType or isinstance(thing, type):
            is_hidden = key and known_class(class_name(thing)) is not thing
            return (_CLASS_AT, (key,)) if is_hidden else self._code(thing)
        if self._cloud and kind in self._cloud.dispatch_table:
            return self._cloud.dispatch_table[kind](thing)
        self._most -= 1
        if self._most < 0:
            raise OverflowError("it holds many objects")
        if kind is loaded("numpy", "ndarray") and thing.dtype.kind in "biufc" and thing.flags["C"]:
            return kind, (thing.shape, thing.dtype.str, pickle.PickleBuffer(thing))  # for speed
        if not key and not (_is_ordinary(kind) and kind.__eq__ is object.__eq__):
            return NotImplemented
        args, state = (), thing.__getstate__()
        if not _is_ordinary(kind):
            reduced: Any = (*thing.__reduce_ex__(5), None)
            maker, given, state, *items = reduced
            if maker is not copyreg.__newobj__ or any(items):  # type: ignore[attr-defined]
                return NotImplemented
            args = given[1:]
        self.sent.append(sent := self._sender.entry(thing))
        names = state if type(state) is dict else ()
        gone = tuple([x for x in sent.names if x not in names]) if sent.names else ()
        sent.names, sent.print = (*names, *gone), None
        return _KEPT, (sent.key, kind, gone, args) if gone or args else (sent.key, kind), state

    def _code(self, thing: Any) -> Any:
        """A class or a function goes by its name if it has one, and otherwise by value."""
        if "<" in thing.__qualname__:
            import cloudpickle  # only now, since few games need it

            self._cloud = self._cloud or cloudpickle.Pickler(io.BytesIO())
        elif self._sender.is_private(thing.__module__):
            raise TypeError(f"players cannot import {thing.__name__}; move it to the handout")
        else:
            self.modules.add(thing.__module__)
        return self._cloud.reducer_override(thing) if self._cloud else NotImplemented


_Quick: type[Pickling] = type("_Quick", (Pickling, pickle.Pickler), {})
# From Python 3.12 on, only the pickler that is written in Python can go deep.
_InPython: type[Pickling] = type("_InPython", (Pickling, pickle._Pickler), {})


def _pickled(sender: Sender, thing: object, seeds: list[object]) -> Pickling:
    with contextlib.suppress(RecursionError):
        return _Quick(sender, thing, seeds)
    from concurrent.futures import ThreadPoolExecutor

    limit, stack = sys.getrecursionlimit(), threading.stack_size(_STACK)
    try:
        sys.setrecursionlimit(_DEEPEST)
        with ThreadPoolExecutor() as pool:
            deep = _Quick if sys.version_info < (3, 12) else _InPython
            return pool.submit(deep, sender, thing, seeds).result()
    finally:
        sys.setrecursionlimit(limit)
        threading.stack_size(stack)


@cache
def _is_ordinary(cls: Any) -> bool:
    """Whether its instances pickle as their attributes. Any other way may be hiding a secret."""
    ways = ("__getstate__", "__reduce__", "__reduce_ex__", "__new__")
    return all(getattr(cls, name) is getattr(object, name) for name in ways)


class _Short(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlevel, self.maxstring, self.maxother = 4, 400, 400
        self.maxlist = self.maxtuple = self.maxset = self.maxdict = 20

    def repr_instance(self, thing: object, level: int) -> str:
        """An engine's classes often have no `repr`, and an address helps nobody."""
        kind = type(thing)
        text = f"<{kind.__name__}>"
        with contextlib.suppress(Exception):
            if kind.__repr__ is not object.__repr__:
                text = repr(thing)
            elif level > 2 and getattr(thing, "__dict__", None):
                fields = (f"{k}={self.repr1(v, level - 1)}" for k, v in vars(thing).items())
                text = f"{kind.__name__}({', '.join(fields)})"
        return one_line(re.sub(r" at 0x\w+", "", text), self.maxother)


def describe_call(order: Mapping[str, Any], own: Mapping[int, object], classes: Any) -> str:
    """For a student who has to find out why it failed.

    It comes from our own pickle, since the engine's objects may have changed, or hold secrets.
    """
    if b"_make_skeleton_" in order["call"]:
        return ""  # cloudpickle would load a local class over the engine's own
    copies = Copies(own.get, lambda seat, _: Rival(seat))
    copies.constants.by_key |= {key: x for key, x in classes.items() if isinstance(x, type)}
    with contextlib.suppress(Exception):
        return describe(*copies.load(order)[3:])
    return ""


def describe(args: Sequence[object], kwargs: Mapping[str, object]) -> str:
    short = _Short().repr
    parts = [*map(short, args), *(f"{name}={short(value)}" for name, value in kwargs.items())]
    return one_line(", ".join(parts), _LONGEST_DESCRIPTION)
