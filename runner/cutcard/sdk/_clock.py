"""How much CPU time the present reply may still use."""

from __future__ import annotations

import os
from time import process_time

# Kept back for sending the reply. Windows counts CPU time in steps of 16 ms.
_RESERVE = 0.035 if os.name == "nt" else 0.003


class Clock:
    """It stops a little early and starts a little early, so that it never promises too much."""

    running: Clock | None = None  # that of the player who is being asked

    def __init__(self, move: float, match: float) -> None:
        self._move = move
        self._match_left = match
        self._since = process_time()

    def begin(self) -> None:
        """Charge nothing for the time until now."""
        self._since = process_time()
        Clock.running = self

    def lap(self) -> None:
        now = process_time()
        self._match_left -= now - self._since
        self._since = now

    def left(self) -> float:
        used = process_time() - self._since
        return max(min(self._move, self._match_left) - used - _RESERVE, 0.0)


def time_left() -> float:
    """Seconds of CPU time that this reply may still use, by the move's limit and the match's."""
    if Clock.running is None:
        raise RuntimeError("time_left() works only in a match, or under `simulate`")
    return Clock.running.left()
