"""The files by which a base class or a built-in player that is a class reaches the sandbox."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from cutcard.core import Game
from cutcard.core.game import base_classes
from cutcard.programs.game_files import is_in_handout
from cutcard.programs.intake.files import Files
from cutcard.programs.local_plugins import imports_of, module_name, plugin_file

from .cutter import excerpt
from .shared_modules import modules_needed

PLAYER_FILE = "builtin_player.py"
_PARSING = threading.Lock()  # Python 3.11's parser fails now and then if two threads use it


def player_files(player: type, game: Game) -> Files:
    with _PARSING:
        imported = [player] if is_in_handout(player, game) else base_classes(game)
        source = excerpt(player, imported=imported)
        return {PLAYER_FILE: source.encode()} | _modules(player, imports_of(source))


def home_of(base: type) -> str:
    """The module that a player imports a base class from."""
    return "cutcard.sdk" if base.__module__.startswith("cutcard.sdk.") else module_name(base)


def base_class_files(game: Game) -> Files:
    """All the files that players may import, apart from a handout's."""
    bases: Any = tuple(each for each in base_classes(game) if not is_in_handout(each, game))
    kind: Any = type(game)
    with _PARSING:
        return _base_class_files(kind, bases, tuple(game.shared_modules)) if bases else {}


@lru_cache(8)
def _base_class_files(kind: Any, bases: tuple[type, ...], shared: tuple[str, ...]) -> Files:
    files = _modules(kind, shared)
    for home in sorted({home_of(each) for each in bases} - {"cutcard.sdk"}):
        together = [each for each in bases if home_of(each) == home]
        source = excerpt(*together)
        files |= _modules(together[0], imports_of(source))
        *packages, last = home.split(".")
        for depth in range(1, len(packages) + 1):
            files.setdefault("/".join([*packages[:depth], "__init__.py"]), b"")
        files.setdefault("/".join([*packages, f"{last}.py"]), source.encode())
    return files


def _modules(cls: type, names: Iterable[str]) -> Files:
    file = plugin_file(cls)
    return (
        {path: text.encode() for path, text in modules_needed(file, names).items()} if file else {}
    )
