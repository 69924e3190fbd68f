"""Doubles its bet after each loss, which changes its risk but not its expected loss per chip."""

from cutcard.sdk import BlackjackPlayer


class Martingale(BlackjackPlayer):
    def initialize(self):
        self.losses = 0

    def make_bet(self, view):
        return min(view.min_bet * 2**self.losses, view.max_bet)

    def notify_result(self, change, seat):
        if seat == self.seat and change:
            self.losses = self.losses + 1 if change < 0 else 0

    def hit_me(self, view):
        return view.hand.total < 17
