"""The smallest useful player. The base class answers every other question."""

from cutcard.sdk import BlackjackPlayer


class Cautious(BlackjackPlayer):
    def make_bet(self, view):
        return min(max(5, view.min_bet), view.max_bet)

    def hit_me(self, view):
        return view.hand.total < 12
