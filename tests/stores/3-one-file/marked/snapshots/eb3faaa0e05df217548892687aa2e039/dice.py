import os

from dilemma import DilemmaPlayer


class Dice(DilemmaPlayer):
    def choose(self, view):
        return "defect" if os.urandom(1)[0] % 2 else "cooperate"
