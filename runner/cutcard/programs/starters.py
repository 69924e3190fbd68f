"""The players that students start from."""

from __future__ import annotations

from functools import cache
from pathlib import Path

from cutcard.core import Game
from cutcard.core.game import base_classes
from cutcard.match.hosted.game import HostedGame

from .game_files import handout_of
from .intake.files import Files
from .python import starter

_WRITTEN_OUT = {"BlackjackPlayer": "Blackjack", "HighLowPlayer": "HighLow"}


def samples_folder() -> Path:
    """The folder that holds contestants/ and configs/, in a wheel or in a checkout."""
    package = Path(__file__).parents[1]
    return package / "_samples" if (package / "_samples").is_dir() else package.parents[1]


def starters(game: Game) -> Files:
    """Those that cutcard writes. A handout's entry is the starter for its own language."""
    if isinstance(game, HostedGame):
        return {}
    base = base_classes(game)[0]
    name = _WRITTEN_OUT.get(base.__name__) if base.__module__.startswith("cutcard.sdk") else None
    if name is None:
        python, name = starter(game), "Generic"
    else:
        python = _sample(f"python/{name.lower()}_starter.py")
    java = _sample(f"java/{name}Starter.java").replace(f"{name}Starter", "MyPlayer")
    files = {"my_player.py": python.encode(), "MyPlayer.java": java.encode()}
    handout = handout_of(game)
    given = {Path(name).suffix for name in handout.starter} if handout else set()
    return {name: data for name, data in files.items() if Path(name).suffix not in given}


@cache
def _sample(name: str) -> str:
    return (samples_folder() / "contestants" / "other" / name).read_text(encoding="utf-8")
