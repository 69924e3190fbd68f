from cutcard.sdk import BlackjackPlayer


class Seventeen(BlackjackPlayer):
    def do_split(self, view):
        first, second = view.hand
        return first.points == second.points and first.points in (1, 8)

    def hit_me(self, view):
        print("I have", view.hand, "against", view.dealer)
        target = 17
        return view.hand.total < target
