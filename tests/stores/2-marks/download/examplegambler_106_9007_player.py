from cutcard.sdk import BlackjackPlayer


class DoubleUp(BlackjackPlayer):
    losses = 0

    def make_bet(self, view):
        return min(2**self.losses, view.max_bet)

    def notify_result(self, change, seat):
        if seat == self.seat and change:
            self.losses = self.losses + 1 if change < 0 else 0
