from cutcard.sdk import BlackjackPlayer


class Careful(BlackjackPlayer):
    def do_split(self, state):
        a, b = state.hand
        return a.points == b.points and a.points in (1, 8)

    def hit_me(self, state):
        print("I have", state.hand, "against", state.dealer)
        enough = 17  # found by trial and error
        return state.hand.total < enough
