from cutcard.sdk import BlackjackPlayer


class Edited(BlackjackPlayer):
    def make_bet(self, view):
        return 7
