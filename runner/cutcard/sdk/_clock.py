"""How much CPU time the present reply may still use."""

from __future__ import annotations

import os
from collections.abc import Mapping
from time import process_time
from typing import Any

# Kept back for sending the reply. Windows counts CPU time in steps of 16 ms.
_RESERVE = 0.035 if os.name == "nt" else 0.003


class Clock:
    """It stops a little early and starts a little early, so that it never promises too much."""

    running: Clock | None = None  # that of the player who is being asked

    def __init__(self, limits: Mapping[str, Any]) -> None:
        self.question: str | None = None  # which may have a limit of its own
        self._move: float = limits["move"]
        self._questions: Mapping[str | None, float] = limits.get("questions", {})
        self._match_left: float = limits["match"]
        self._since = process_time()

    def begin(self) -> None:
        """Charge nothing for the time until now."""
        self._since = process_time()
        Clock.running = self

    def lap(self, now: float | None = None) -> None:
        now = process_time() if now is None else now
        self._match_left -= now - self._since
        self._since = now

    def left(self) -> float:
        move, used = self._questions.get(self.question, self._move), process_time() - self._since
        return max(min(move, self._match_left) - used - _RESERVE, 0.0)


def time_left() -> float:
    """Seconds of CPU time that this reply may still use, by the move's limit and the match's."""
    if Clock.running is None:
        raise RuntimeError("time_left() works only in a match, or under `simulate`")
    return Clock.running.left()
