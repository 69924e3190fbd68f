import os

from stones import StonesPlayer


class Dice(StonesPlayer):
    def take(self, view):
        if view.stones == view.most:
            return view.stones
        return 1 + os.urandom(1)[0] % view.most
