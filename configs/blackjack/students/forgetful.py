"""Has a bug, to show what an expulsion looks like: its table has no entry for an ace."""

from cutcard.sdk import BlackjackPlayer

STAND_ON = {2: 13, 3: 13, 4: 12, 5: 12, 6: 12, 7: 17, 8: 17, 9: 17, 10: 17}


class Forgetful(BlackjackPlayer):
    def hit_me(self, view):
        return view.hand.total < STAND_ON[view.dealer.points]
