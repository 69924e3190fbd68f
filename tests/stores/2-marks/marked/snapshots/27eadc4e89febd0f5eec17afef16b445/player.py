from cutcard.sdk import BlackjackPlayer


class Insurer(BlackjackPlayer):
    def buy_insurance(self, view):
        return view.hand[0].points + view.hand[1].points == 20

    def hit_me(self, view):
        return view.hand.total < 15
