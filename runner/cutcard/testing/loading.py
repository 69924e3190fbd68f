"""Load a game as a league would."""

from __future__ import annotations

import os
from pathlib import Path

from cutcard.core import Game
from cutcard.core.errors import ConfigError
from cutcard.core.text import count
from cutcard.plugins import Registry
from cutcard.programs.local_plugins import plugin_file, read_plugin


def load_game(plugin: str | os.PathLike[str], name: str | None = None) -> Game:
    """The game of a plugin file, which can then import from its handout."""
    registry = Registry([read_plugin(Path(plugin).absolute())])
    own = [each.name for each in registry.games().values() if plugin_file(type(each))]
    if name is None and len(own) != 1:
        raise ConfigError(f"{plugin} has {count(len(own), 'game')}; give the name of one")
    return registry.game(name or own[0])
