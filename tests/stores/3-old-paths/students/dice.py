import os

from pick import PickPlayer


class Dice(PickPlayer):
    def pick(self, view):
        return os.urandom(1)[0]
