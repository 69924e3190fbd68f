import random

from connect_four import ConnectFourPlayer


class Random(ConnectFourPlayer):
    def choose(self, view):
        return random.choice(view.legal)
