from engine import Move


class Agent:
    def __init__(self, colour):
        self.colour = colour

    def choose(self, board):
        return Move((0, 0), (4, 4))


def guess():
    return 1 / 0
