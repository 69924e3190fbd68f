from cutcard.sdk import BlackjackPlayer


class Absent(BlackjackPlayer):
    def make_bet(self, view):
        return 3
