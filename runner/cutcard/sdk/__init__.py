"""All that a Python player imports.

This package runs inside the player's process. It uses the standard library alone and
imports nothing else from cutcard, because the sandbox lets a player read nothing else.
"""

from ._cards import Card, Hand
from ._clock import propose, time_left
from ._games import BlackjackPlayer, BlackjackView, HighLowPlayer, OpenSpielPlayer
from ._player import Player, View

__all__ = ["Card", "Hand", "Player", "View", "propose", "time_left"]
__all__ += ["BlackjackPlayer", "BlackjackView", "HighLowPlayer", "OpenSpielPlayer"]
