"""A player's costliest mistakes, in words."""

from __future__ import annotations

from collections.abc import Sequence

from cutcard.core import Mistake

from .tables import section

MISTAKES_SHOWN = 8


def coaching(mistakes: Sequence[Mistake], unit: str) -> list[str]:
    title = "The decisions that cost it most, judged on what it could see"
    return section(title, (mistake.sentence(unit) for mistake in mistakes))
