from cutcard.sdk import BlackjackPlayer


class Twelve(BlackjackPlayer):
    def hit_me(self, view):
        return view.hand.total < 12
