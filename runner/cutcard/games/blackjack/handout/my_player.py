from cutcard.sdk import BlackjackPlayer


class MyPlayer(BlackjackPlayer):
    """`view` has `hand` (with `total` and `soft`), `dealer`, `bet`, `chips` and `table`."""

    def make_bet(self, view):
        return view.min_bet  # any whole number up to view.max_bet

    def buy_insurance(self, view):
        return False

    def do_surrender(self, view):
        return False

    def do_split(self, view):
        return False

    def do_double(self, view):
        return False

    def hit_me(self, view):
        return view.hand.total < 12
