from __future__ import annotations
from cutcard.sdk import BlackjackPlayer
from cutcard.sdk import BlackjackView
class Dealer(BlackjackPlayer):
    """Copies the dealer: hits 16 or less, and soft 17."""

    def hit_me(self, view: BlackjackView) -> bool:
        return view.hand.total < (18 if view.hand.soft else 17)
