import os

from cutcard.sdk import OpenSpielPlayer


class Dice(OpenSpielPlayer):
    def step(self, view):
        return view.legal_actions[os.urandom(1)[0] % len(view.legal_actions)]
