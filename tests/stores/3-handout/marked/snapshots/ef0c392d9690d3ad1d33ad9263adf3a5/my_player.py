import random

from stones import StonesPlayer


class Random(StonesPlayer):
    def take(self, view):
        return random.randint(1, view.most)
