"""OpenSpiel's games. Nothing imports OpenSpiel until one of them is asked for."""

import importlib.util

from cutcard.core import Game
from cutcard.core.text import ConfigError, suggest
from cutcard.sdk._games import register_python_games

FAMILY = "openspiel"


def names(in_python: bool = True) -> list[str]:
    """Those that are written in Python are slow to import."""
    if importlib.util.find_spec("pyspiel") is None:
        raise ConfigError('OpenSpiel is not installed; run: pip install "cutcard[openspiel]"')
    import pyspiel

    if in_python:
        register_python_games()
    return sorted(pyspiel.registered_names())


def find(name: str) -> Game:
    """It can be played once it has been through `with_rules`."""
    name = name.lower()
    if name not in names(in_python=False) and name not in (known := names()):
        hint = "its parameters go under `rules:`" if "(" in name else suggest(name, known)
        raise ConfigError(f"OpenSpiel has no game called {name}; {hint}")
    from .game import OpenSpielGame

    return OpenSpielGame(name)
