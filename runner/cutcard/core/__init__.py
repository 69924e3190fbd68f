"""The types that games are written with. Nothing in this package does I/O.

The names exported here are the plugin interface. The modules behind them are private.
"""

from pluggy import HookimplMarker

from cutcard.sdk._cards import DECK

from .game import Game
from .legal import YES_OR_NO, Legal, OneOf, WholeNumber
from .mistakes import Mistake
from .picture import Cards, Frame, Grid, Stack, Text
from .steps import EVERYONE, Ask, Move, Play, Round, Tell
from .table import Setup, Table
from .trials import Sparring, Trial

hookimpl = HookimplMarker("cutcard")

__all__ = [
    "DECK",
    "EVERYONE",
    "YES_OR_NO",
    "Ask",
    "Cards",
    "Frame",
    "Game",
    "Grid",
    "Legal",
    "Mistake",
    "Move",
    "OneOf",
    "Play",
    "Round",
    "Setup",
    "Sparring",
    "Stack",
    "Table",
    "Tell",
    "Text",
    "Trial",
    "WholeNumber",
    "hookimpl",
]
