"""A call's arguments in a few words, for a student who has to find out why it failed."""

import contextlib
import io
import pickle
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
    ours = {
        "own": own.get,
        "rival": lambda seat, _: Rival(seat),
        "class_at": classes.get,
        "_make_skeleton_class": None,  # which would go on to change the engine's own class
    }

    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            is_ours = name in ours and module.startswith(("cutcard.", "cloudpickle."))
            return ours[name] if is_ours else super().find_class(module, name)

    try:
        call = Copies().load(order, lambda data, **more: Unpickler(io.BytesIO(data), **more).load())
        return describe(*call[3:])
    except Exception:
        return ""


def describe(args: Sequence[object], kwargs: Mapping[str, object]) -> str:
    short = _Short().repr
    parts = [*map(short, args), *(f"{name}={short(value)}" for name, value in kwargs.items())]
    return one_line(", ".join(parts), _LONGEST)
