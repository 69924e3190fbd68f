from cutcard.sdk import BlackjackPlayer


class Seventeen(BlackjackPlayer):
    def hit_me(self, view):
        print("I have", view.hand, "against", view.dealer)
        return view.hand.total < 17
