"""Repeatable randomness from a keyed hash.

`random` is no use here: its output may change with the Python version, and its state can be
worked out from what it has produced. Stored matches are replayed from their seeds, so what
these functions return must never change.
"""

import hashlib
import json
import struct
from collections.abc import Iterable
from functools import lru_cache
from typing import TypeVar

T = TypeVar("T")

_MOST_REMEMBERED = 128  # items in a shuffle


def _stream(seed: str, key: tuple[str | int, ...], size: int) -> bytes:
    return hashlib.shake_256(json.dumps([seed, *key]).encode()).digest(size)


def derive(seed: str, *key: str | int) -> str:
    """A new seed that gives away neither `seed` nor what other keys derive from it."""
    return _stream(seed, key, 16).hex()


def player_seed(deal: str, seat: int) -> int:
    """31 bits, which every language's integers and generators can take."""
    return int(derive(deal, "player", seat), 16) >> 97


def fraction(seed: str, *key: str | int) -> float:
    """From 0 up to, but not including, 1."""
    return (int.from_bytes(_stream(seed, ("fraction", *key), 8)) >> 11) / 2**53


def shuffled(items: Iterable[T], seed: str, *key: str | int) -> list[T]:
    pool = list(items)
    order = _order if len(pool) > _MOST_REMEMBERED else _recent_order
    return [pool[index] for index in order(json.dumps([seed, "shuffle", *key]), len(pool))]


def _order(name: str, size: int) -> list[int]:
    lots = struct.unpack(f">{size}Q", hashlib.shake_256(name.encode()).digest(8 * size))
    return sorted(range(size), key=lots.__getitem__)


# Everyone plays the same deals, one after another.
_recent_order = lru_cache(maxsize=1024)(_order)
