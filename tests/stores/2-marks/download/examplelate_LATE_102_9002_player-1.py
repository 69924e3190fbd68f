from stands import STAND_ON

from cutcard.sdk import BlackjackPlayer


class Table(BlackjackPlayer):
    def do_double(self, view):
        return view.hand.total == 11

    def hit_me(self, view):
        return view.hand.total < (18 if view.hand.soft else STAND_ON[view.dealer.points])
