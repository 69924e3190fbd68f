"""The types that games are written with. Nothing in this package does I/O.

The names exported here are the plugin interface. The modules behind them are private.
"""

from pluggy import HookimplMarker

from cutcard.sdk._cards import DECK

from .game import Game, Sparring, Trial
from .picture import Cards, Frame, Grid, Stack, Text
from .steps import EVERYONE, YES_OR_NO, Ask, Legal, Move, OneOf, Play, Round, Tell, WholeNumber
from .table import Mistake, Setup, Table

hookimpl = HookimplMarker("cutcard")

__all__ = ["DECK", "Game", "Mistake", "Setup", "Sparring", "Table", "Trial", "hookimpl"]
__all__ += ["Ask", "Move", "Play", "Round", "Tell"]
__all__ += ["EVERYONE", "YES_OR_NO", "Legal", "OneOf", "WholeNumber"]
__all__ += ["Cards", "Frame", "Grid", "Stack", "Text"]
