"""The form that a game's values take on their way to a player."""

from typing import Any

import orjson


def plain(value: Any) -> Any:
    """For a JSON encoder's `default`: NumPy's arrays as lists, and its numbers as Python's."""
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, tuple):  # a named one
        return list(value)
    raise TypeError(f"JSON cannot hold a {type(value).__name__}")


def encode(fields: Any, whose: str = "a value") -> bytes:
    try:
        return orjson.dumps(fields, plain, orjson.OPT_NON_STR_KEYS)
    except TypeError as error:
        bad = [key for key in fields if not _encodes(fields[key])] if type(fields) is dict else []
        where = f"{whose}, in its field {bad[0]}" if bad else whose
        raise TypeError(f"{where} cannot be sent to a player: {error.__cause__ or error}") from None


def _encodes(value: Any) -> bool:
    try:
        orjson.dumps(value, plain, orjson.OPT_NON_STR_KEYS)
    except TypeError:
        return False
    return True


def as_sent(value: Any) -> Any:
    """A copy, as a player gets it."""
    return orjson.loads(encode(value))
