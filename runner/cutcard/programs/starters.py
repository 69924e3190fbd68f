"""The players that students start from."""

from __future__ import annotations

from pathlib import Path

from cutcard.core import Game
from cutcard.core.game import base_classes
from cutcard.match.kinds import kind_of

from .game_files import handout_of
from .handout import JAVA_STARTER, PYTHON_STARTER
from .importing import module_name
from .intake.files import Files

_FOR_ANY_GAME = (Path(__file__).with_name("java") / JAVA_STARTER).read_bytes()


def starters(game: Game) -> Files:
    """Those that lie at the top of a kit. An `entry` stands for its language, in the handout."""
    if not kind_of(game).has_base_class:
        return {}
    handout = handout_of(game)
    plain = {PYTHON_STARTER: plain_player(game).encode(), JAVA_STARTER: _FOR_ANY_GAME}
    if not handout.entries:
        return plain | handout.starter
    given = {Path(name).suffix for name in handout.starter}
    return {name: data for name, data in plain.items() if Path(name).suffix not in given}


def plain_player(game: Game) -> str:
    """The source of a player that does just what the game's base classes do."""
    bases, imports, classes = base_classes(game), "", ""
    for base in bases:
        parent = base.__name__
        name = f"My{parent}" if len(bases) > 1 else "MyPlayer"
        imports += f"from {module_name(base)} import {parent}\n"
        classes += (
            f'\n\nclass {name}({parent}):\n    """Override the methods of {parent} here."""\n'
        )
    return imports + classes
