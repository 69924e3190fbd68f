import os

from cutcard.sdk import BlackjackPlayer


class Dice(BlackjackPlayer):
    def make_bet(self, view):
        return 1 + os.urandom(1)[0] % 20
