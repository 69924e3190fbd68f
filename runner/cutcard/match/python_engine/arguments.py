"""A call's arguments in a few words, for a student who has to find out why it failed."""

import binascii
import contextlib
import re
import reprlib
from collections.abc import Mapping, Sequence
from typing import Any

from cutcard.core.text import one_line
from cutcard.sdk._copies import Copies
from cutcard.sdk._objects import Rival

_LONGEST = 1200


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
    """From our own pickle of it. The engine's objects may have changed since, or hold secrets."""
    if b"_make_skeleton_" in binascii.a2b_base64(order["call"]):
        return ""  # cloudpickle would load a local class over the engine's own
    copies = Copies(own.get, lambda seat, _: Rival(seat))
    copies.constants.by_key |= {key: x for key, x in classes.items() if isinstance(x, type)}
    try:
        return describe(*copies.load(order)[3:])
    except Exception:
        return ""


def describe(args: Sequence[object], kwargs: Mapping[str, object]) -> str:
    short = _Short().repr
    parts = [*map(short, args), *(f"{name}={short(value)}" for name, value in kwargs.items())]
    return one_line(", ".join(parts), _LONGEST)
