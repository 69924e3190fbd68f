from __future__ import annotations
from cutcard.sdk import HighLowPlayer
class Drone(HighLowPlayer):
    """Passes, and bids the minimum."""
