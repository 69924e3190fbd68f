"""How near a player came to its limits."""

from __future__ import annotations

from typing import NamedTuple

from cutcard.core.text import duration, size
from cutcard.match.result import Usage
from cutcard.match.spec import Limits


class Measure(NamedTuple):
    what: str
    used: str
    limit: str
    share: float


def measures(usage: Usage, limits: Limits) -> list[Measure]:
    return [
        Measure(what, show(used), show(limit), used / limit)
        for what, used, limit, show in [
            ("Start-up", usage.start, limits.start, duration),
            ("Slowest move", usage.slowest_move, limits.move, duration),
            ("Whole match", usage.total, limits.match, duration),
            ("Memory", usage.memory, limits.memory, size),
        ]
    ]
