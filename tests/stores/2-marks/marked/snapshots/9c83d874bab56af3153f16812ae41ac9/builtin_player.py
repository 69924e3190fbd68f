from __future__ import annotations
from cutcard.sdk import BlackjackPlayer
class Drone(BlackjackPlayer):
    """Bets the minimum, and always stands."""
