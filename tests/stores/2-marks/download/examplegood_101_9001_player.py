from cutcard.sdk import BlackjackPlayer


class Thumb(BlackjackPlayer):
    def do_split(self, view):
        return view.hand[0].points in (1, 8)

    def do_double(self, view):
        return view.hand.total in (10, 11) and 2 <= view.dealer.points <= 9

    def hit_me(self, view):
        if view.hand.soft:
            return view.hand.total < 18
        return view.hand.total < (13 if 2 <= view.dealer.points <= 6 else 17)
