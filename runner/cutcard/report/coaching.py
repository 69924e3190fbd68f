"""A player's costliest mistakes, in words."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from cutcard.core import Mistake

MISTAKES_SHOWN = 8


def coaching(mistakes: Sequence[Mistake], unit: str) -> Iterator[str]:
    if mistakes:
        yield from ["", "The decisions that cost it most, judged on what it could see:"]
        yield from (f"  {mistake.sentence(unit)}" for mistake in mistakes)
