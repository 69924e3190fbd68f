from cutcard.sdk import BlackjackPlayer


class Colon(BlackjackPlayer):
    def hit_me(self, view)
        return view.hand.total < 17
