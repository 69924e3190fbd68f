"""The files by which a base class or a built-in player that is a class reaches the sandbox."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from cutcard.core import Game
from cutcard.intake.files import Files
from cutcard.runtimes.assignment import is_in_handout
from cutcard.runtimes.local_plugins import imports_of, module_name, plugin_file

from .cutter import excerpt
from .shared_modules import modules_needed

PLAYER_FILE = "builtin_player.py"
_PARSING = threading.Lock()  # Python 3.11's parser fails now and then if two threads use it


def player_files(player: type, game: Game) -> Files:
    with _PARSING:
        source = excerpt(player, player if is_in_handout(player, game) else game.player_class)
        return {PLAYER_FILE: source.encode()} | _modules(player, imports_of(source))


def base_class_files(game: Game) -> tuple[str, Files]:
    """The module that has the game's base class, and all the files that players may import."""
    if is_in_handout(game.player_class, game):
        return module_name(game.player_class), {}
    with _PARSING:
        classes: tuple[Any, Any] = type(game), game.player_class
        return _base_class_files(*classes, tuple(game.shared_modules))


@lru_cache(8)
def _base_class_files(kind: Any, base: Any, shared: tuple[str, ...]) -> tuple[str, Files]:
    files = _modules(kind, shared)
    if base.__module__.startswith("cutcard.sdk."):
        return "cutcard.sdk", files
    source = excerpt(base)
    files |= _modules(base, imports_of(source))
    *packages, last = module_name(base).split(".")
    for depth in range(1, len(packages) + 1):
        files.setdefault("/".join([*packages[:depth], "__init__.py"]), b"")
    files.setdefault("/".join([*packages, f"{last}.py"]), source.encode())
    return module_name(base), files


def _modules(cls: type, names: Iterable[str]) -> Files:
    file = plugin_file(cls)
    return (
        {path: text.encode() for path, text in modules_needed(file, names).items()} if file else {}
    )
