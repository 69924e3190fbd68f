"""`Game.shared_modules`, by which a plugin without a handout gives players some of its modules."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable

from cutcard.core import Game
from cutcard.core.errors import ConfigError
from cutcard.match.spec import PluginFile
from cutcard.programs.local_plugins import imports_of, plugin_file, top_name

FROM_THE_KIT = b"# From the kit."  # begins each of the game's modules there


def check(game: Game) -> None:
    file = plugin_file(type(game))
    beside = {top_name(path) for path, _ in file.modules} if file else set()
    if isinstance(game.shared_modules, str) or not beside.issuperset(game.shared_modules):
        raise ConfigError(
            "`shared_modules` must list the names of modules that lie beside a local plugin"
        )
    if game.shared_modules and game.handout:
        raise ConfigError("it has a handout, so move its `shared_modules` into that")


def modules_needed(file: PluginFile, names: Iterable[str]) -> dict[str, str]:
    """Those beside the plugin that have these names, and those that they import in turn."""
    needed: dict[str, str] = {}
    waiting = list(names)
    for name in waiting:  # which grows as we go
        for path, source in file.modules:
            if top_name(path) == name and path not in needed:
                needed[path] = source
                waiting += imports_of(source)
    return needed


def is_the_teachers(game: Game, name: str, data: bytes) -> bool:
    """Whether a submitted file is a copy of the game, or of a module beside it."""
    plugin, base = plugin_file(type(game)), posixpath.basename(name)
    if plugin is None or not name.endswith(".py"):
        return False
    if base == f"{plugin.name}.py":
        return b"cutcard_games" in data
    beside = base in {path for path, _ in plugin.modules}
    return beside and (top_name(base) in game.shared_modules or data.startswith(FROM_THE_KIT))
