"""Every player can read the handout, so nothing private may lie in it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path

from cutcard.core import Game
from cutcard.programs.game_files import handout_of

from .section import Section


def check_outside_handout(
    top: Section, game: Game | None, private: Mapping[str, Iterable[object]]
) -> None:
    """`private` has the paths that each key names."""
    if handout := game and handout_of(game):
        for key, paths in private.items():
            for path in [x for x in paths if isinstance(x, Path) and handout.holds(x)][:1]:
                top.complain(key, f"{path} lies in the handout, all of which is public; move it")
